/** Signs of a page's kind. A reply is content in a forum, and a card is in a listing, but neither is under an article. */
import type { Declared } from './declared.js';
import { Hint } from './hints.js';
import type { Outline } from './outline.js';

/** In both lists, the first sign is an article's and the second a forum's. */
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

function addUrlSigns(url: URL | null, signs: number[]): void {
  const path = url?.pathname ?? '';
  const lowered = url === null ? '' : (url.hostname + path).toLowerCase();
  let slugWords = 0;
  for (const segment of path.split('/').slice(-4))
    if (segment !== '') slugWords = Math.max(slugWords, segment.split(/[-_]/).length);
  signs.push(+(path === '/'), slugWords);
  for (const sign of URL_SIGNS) signs.push(+sign.test(lowered));
}

function addBlockSigns({ blocks, lengths }: Outline, signs: number[]): void {
  const share = 10 / (lengths.total + 1);
  const hinted = new Float64Array(TELLING_HINTS.length);
  let inArticle = 0;
  let inMain = 0;
  let prices = 0;
  let code = 0;
  for (const { length, currencies, isPreformatted, box } of blocks) {
    for (let at = 0; at < hinted.length; at++) if ((box.nearHints & TELLING_HINTS[at]) !== 0) hinted[at] += length;
    if ((box.hints & Hint.ArticleTag) !== 0) inArticle += length;
    if ((box.hints & Hint.MainTag) !== 0) inMain += length;
    if (currencies > 0 && length < 60) prices++;
    if (isPreformatted) code++;
  }
  signs.push(inArticle * share, inMain * share);
  for (const length of hinted) signs.push(length * share);
  signs.push(prices, code);
}

export function describeKind(outline: Outline, declared: Declared, url: URL | null): number[] {
  const signs: number[] = [];
  const types = `${declared.meta('og:type')} ${declared.types.join(' ')}`;
  addUrlSigns(url, signs);
  for (const sign of TYPE_SIGNS) signs.push(+sign.test(types));
  signs.push(+(declared.meta('article:published_time', 'author') !== ''));
  addBlockSigns(outline, signs);
  return signs;
}

/** What the URL or the declared types say that the page is. Forums declare themselves articles too. */
export function readDeclaredKind(signs: readonly number[]): 'article' | 'forum' | null {
  const [byUrl, byType] = [2, 2 + URL_SIGNS.length];
  if (signs[byUrl + 1] + signs[byType + 1] > 0) return 'forum';
  return signs[byUrl] + signs[byType] > 0 ? 'article' : null;
}
