/** What an element's tag, role, class and id suggest that it is. */
import { words } from '../../../model/ascii.js';
import { NAME_LETTERS, type Token, toToken } from './tokens.js';

/** A word in angle brackets is a tag. Any other is a word of a class, an id, a role or an `itemprop`. */
const WORDS_BY_HINT = {
  mainTag: '<main>',
  articleTag: '<article>',
  navTag: '<nav> <menu>',
  asideTag: '<aside> complementary',
  headerTag: '<header>',
  footerTag: '<footer> contentinfo',
  form: '<form> <fieldset>',
  control: '<button> <label> <legend> btn button',
  list: '<ul> <ol> <dl>',
  table: '<table>',
  quote: '<blockquote>',
  figure: '<figure> gallery slideshow photo image img video player',
  caption: '<figcaption> caption credit credits cutline',
  noscript: '<noscript>',
  hidden: '<hidden>',
  unspoken: '<unspoken> sr visually screen hidden hide',
  body: 'content body entry article text prose story markdown rte richtext wysiwyg description main',
  menu: 'nav navbar navigation menu submenu megamenu dropdown breadcrumb crumbs pagination pager toolbar skip',
  footer: 'footer foot copyright legal disclaimer disclosure',
  sidebar: 'sidebar side aside widget rail',
  comment: 'comment respond reply replies disqus discussion',
  related: 'related recommended similar popular trending latest recent more next prev previous teaser upsell',
  share: 'share sharing sharedaddy social follow print',
  promotion: 'ad ads advert advertisement sponsor promo cta banner newsletter subscribe signup donate',
  overlay: '<dialog> dialog modal popup overlay drawer cookie cookies consent gdpr tooltip popover',
  author: '<address> author byline bio writer contributor creator username poster',
  meta: '<time> meta metadata date time published posted updated timestamp dateline tags tag category',
  contents: 'toc contents',
  card: 'card cards tile grid carousel slider swiper slide',
  product: 'product price sku',
  review: 'review reviews rating testimonial',
  filter: 'filter filters facet facets sort refinement',
  panel: '<details> faq faqs accordion tabpanel collapse',
  post: 'post message answer topic thread',
  signature: 'signature sig',
  title: 'title headline heading',
  lead: 'subtitle subhead dek deck standfirst excerpt summary lead intro hero',
} as const;

export type Hint = keyof typeof WORDS_BY_HINT;

export const HINT_COUNT: number = Object.keys(WORDS_BY_HINT).length;

/** Each hint's number. */
export const HINTS = Object.fromEntries(Object.keys(WORDS_BY_HINT).map((hint, at) => [hint, at])) as Record<
  Hint,
  number
>;

export const HINT_BY_TOKEN: ReadonlyMap<Token, number> = new Map(
  Object.values(WORDS_BY_HINT).flatMap((list, hint) =>
    words(list).map((word) => [toToken(word.startsWith('<') ? word : word.slice(0, NAME_LETTERS)), hint] as const),
  ),
);
