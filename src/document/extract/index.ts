export { readMarkdown } from './markdown/read-markdown.js';
