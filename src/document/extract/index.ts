export { readMarkdown } from './markdown/read-markdown.js';
export { parseDate } from './dates/parse-date.js';
