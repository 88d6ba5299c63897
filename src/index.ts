export {
  accept,
  type AcceptOptions,
  type Crawl,
  crawl,
  CrawlError,
  type CrawlOptions,
} from './crawler/program/crawl.js';
export { parseRobots, type Robots } from './crawler/middleware/robots/robots.js';
export type { SitemapEntry } from './crawler/spider/sitemaps/read.js';
export { type SitemapRule, SitemapSpider } from './crawler/spider/sitemaps/sitemap-spider.js';
export type { DateOptions } from './document/extract/dates/parse-date.js';
export type { MarkdownOptions } from './document/extract/markdown/read-markdown.js';
export type { Price, PriceOptions } from './document/extract/prices/parse-price.js';
export type { Product } from './document/extract/product/descriptions.js';
export { parseDate, parsePrice } from './document/extract/values.js';
export { decode } from './document/encoding/decode.js';
export { fixText } from './document/encoding/repair/fix-text.js';
export type { EncodingReport } from './document/encoding/report.js';
export { PageLimitError, QueryError, WeirError } from './util/errors.js';
export { type Failure, type HttpRequest, Request, type RequestOptions } from './document/request/request.js';
export type { Delivery, Sink } from './crawler/feeds/sinks.js';
export type { Callback } from './document/page/callback.js';
export type { Article } from './document/extract/article/article.js';
export type { Metadata } from './document/page/embedded/metadata.js';
export type { MicrodataItem } from './document/page/embedded/microdata.js';
export type { FindFilter } from './document/page/find.js';
export type { FormFields } from './document/page/forms/fill.js';
export type { Form, FormOptions } from './document/page/forms/form.js';
export type { LinkOptions } from './document/page/links.js';
export type { ParseOptions } from './document/page/options.js';
export { type Page, parse } from './document/page/page.js';
export type { Selection, SelectionList } from './document/page/selection.js';
export type { TableOptions } from './document/page/table.js';
export { type CallbackResult, runCallback, type YieldedRequest } from './crawler/executor/run-callback.js';
export type { Checks } from './crawler/spider/checks.js';
export { CrawlSpider, type LinkRule } from './crawler/spider/crawl-spider.js';
export type { Transform } from './crawler/spider/items.js';
export type { HttpResponse, Middleware } from './crawler/spider/middleware.js';
export type { RunEnd, RunStart, RunSummary } from './crawler/spider/run.js';
export type { Settings } from './crawler/spider/settings.js';
export { Spider } from './crawler/spider/spider.js';
