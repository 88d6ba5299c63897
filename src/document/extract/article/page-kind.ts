/** Signs of a page's kind. A reply is content in a forum, and a card is in a listing, but neither is under an article. */
import type { Declared } from './declared.js';
import { HINTS } from './hints.js';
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
  HINTS.articleTag,
  HINTS.mainTag,
  HINTS.comment,
  HINTS.post,
  HINTS.product,
  HINTS.review,
  HINTS.card,
  HINTS.filter,
  HINTS.author,
  HINTS.meta,
];

/** How many of the signs come from the URL and the declared types. They stand first. */
export const DECLARED_SIGNS: number = 3 + URL_SIGNS.length + TYPE_SIGNS.length;

function describeUrl(address: string): number[] {
  const url = /^https?:/.test(address) && URL.canParse(address) ? new URL(address) : null;
  const segments = url?.pathname.split('/').filter((segment) => segment !== '') ?? [];
  const lowered = url === null ? '' : (url.hostname + url.pathname).toLowerCase();
  return [
    +(url !== null && segments.length === 0),
    Math.max(0, ...segments.slice(-3).map((segment) => segment.split(/[-_]/).length)),
    ...URL_SIGNS.map((sign) => +sign.test(lowered)),
  ];
}

export function describeKind({ blocks, blockPlaces, lengths }: Outline, declared: Declared, url: string): number[] {
  const types = `${declared.meta('og:type')} ${declared.types.join(' ')}`;
  const hinted = TELLING_HINTS.map(() => 0);
  let [prices, code] = [0, 0];
  blocks.forEach(({ length, currencies, isPreformatted }, at) => {
    const { hints } = blockPlaces[at];
    for (let hint = 0; hint < hinted.length; hint++) {
      const share = hints[TELLING_HINTS[hint]];
      if (share > 0) hinted[hint] += length * (hint < 2 ? 1 : 1 - share);
    }
    if (currencies > 0 && length < 60) prices++;
    if (isPreformatted) code++;
  });
  return [
    ...describeUrl(url.startsWith('http') ? url : declared.meta('og:url')),
    ...TYPE_SIGNS.map((sign) => +sign.test(types)),
    +(declared.meta('article:published_time', 'author') !== ''),
    ...hinted.map((length) => (10 * length) / (lengths.total + 1)),
    prices,
    code,
  ];
}
