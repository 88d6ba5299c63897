/** Signs of a page's kind. A reply is content in a forum, and a card is in a listing, but neither is under an article. */
import type { Declared } from './declared.js';
import { Hint } from './hints.js';
import type { Outline } from './outline.js';

const URL_SIGNS = [
  /\/(?:blogs?|news|articles?|posts?|stor(?:y|ies)|guides?|resources|insights|learn|20\d\d)\/./,
  /forum|communit|discuss|\/(?:t|threads?|topics?|questions|comments)\/|(?:show|view)(?:thread|topic)/,
  /\/(?:products?|p|dp|itm|item|ip|app)\/./,
  /\/(?:collections?|categor(?:y|ies)|cat|c|b|shop|browse|tags?|search)\b/,
  /\b(?:docs?|documentation|reference|manual|api|wiki|tutorial|developer)\b/,
];

const TYPE_SIGNS = [
  /article|blogposting|recipe/i,
  /forum|qapage|question/i,
  /product/i,
  /collection|itemlist|product\.group/i,
];

const TELLING_HINTS = [
  Hint.Comment,
  Hint.Post,
  Hint.Product,
  Hint.Review,
  Hint.Card,
  Hint.Form,
  Hint.Author,
  Hint.Meta,
];

/** How many of the signs come from the URL and the declared types. They stand first. */
export const DECLARED_SIGNS: number = 3 + URL_SIGNS.length + TYPE_SIGNS.length;

function describeUrl(url: URL | null): number[] {
  const segments = url?.pathname.split('/').filter((segment) => segment !== '') ?? [];
  const lowered = url === null ? '' : (url.hostname + url.pathname).toLowerCase();
  return [
    +(url !== null && segments.length === 0),
    Math.max(0, ...segments.slice(-3).map((segment) => segment.split(/[-_]/).length)),
    ...URL_SIGNS.map((sign) => +sign.test(lowered)),
  ];
}

export function describeKind({ blocks, lengths }: Outline, declared: Declared, url: URL | null): number[] {
  const types = `${declared.meta('og:type')} ${declared.types.join(' ')}`;
  const hinted = TELLING_HINTS.map(() => 0);
  let [inArticle, inMain, prices, code] = [0, 0, 0, 0];
  for (const { length, currencies, isPreformatted, box } of blocks) {
    for (let at = 0; at < hinted.length; at++) if ((box.nearHints & TELLING_HINTS[at]) !== 0) hinted[at] += length;
    if ((box.hints & Hint.ArticleTag) !== 0) inArticle += length;
    if ((box.hints & Hint.MainTag) !== 0) inMain += length;
    if (currencies > 0 && length < 60) prices++;
    if (isPreformatted) code++;
  }
  return [
    ...describeUrl(url),
    ...TYPE_SIGNS.map((sign) => +sign.test(types)),
    +(declared.meta('article:published_time', 'author') !== ''),
    ...[inArticle, inMain, ...hinted].map((length) => (10 * length) / (lengths.total + 1)),
    prices,
    code,
  ];
}
