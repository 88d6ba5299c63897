export { decode, type EncodingReport } from './encoding/decode.js';
export { PageLimitError, QueryError, WeirError } from './model/errors.js';
export { Request, type RequestOptions } from './model/request.js';
export type { Callback } from './page/callback.js';
export { type Page, parse, type ParseOptions } from './page/page.js';
export type { Selection, SelectionList } from './page/selection.js';
export type { Settings } from './spider/settings.js';
export { Spider } from './spider/spider.js';
