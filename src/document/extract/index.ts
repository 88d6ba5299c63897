export { readMarkdown } from './markdown/read-markdown.js';
export { parseDate } from './dates/parse-date.js';
export { parsePrice } from './prices/parse-price.js';
export { readAppData } from './app-data/app-data.js';
export { readProduct } from './product/product.js';
export { selectedDate, selectedPrice } from './selected-values.js';
export { readArticle } from './article/article.js';
