/** What an element's tag, role, class and id suggest that it is. */
import { words } from '../../../util/ascii.js';
import { NAME_LETTERS, TokenMap, toToken } from './tokens.js';

/** Each is a bit, so that a set of them is one number. */
export const enum Hint {
  MainTag = 1 << 0,
  ArticleTag = 1 << 1,
  HeaderTag = 1 << 2,
  Form = 1 << 3,
  Control = 1 << 4,
  List = 1 << 5,
  Table = 1 << 6,
  Quote = 1 << 7,
  Figure = 1 << 8,
  Caption = 1 << 9,
  Hidden = 1 << 10,
  Unspoken = 1 << 11,
  Body = 1 << 12,
  Menu = 1 << 13,
  Footer = 1 << 14,
  Sidebar = 1 << 15,
  Comment = 1 << 16,
  Related = 1 << 17,
  Share = 1 << 18,
  Promotion = 1 << 19,
  Overlay = 1 << 20,
  Author = 1 << 21,
  Meta = 1 << 22,
  Contents = 1 << 23,
  Card = 1 << 24,
  Product = 1 << 25,
  Review = 1 << 26,
  Panel = 1 << 27,
  Post = 1 << 28,
  Title = 1 << 29,
  Lead = 1 << 30,
}

/** A word in angle brackets is a tag. Any other is a word of a class, an id, a role or an `itemprop`. */
const WORDS: readonly (readonly [Hint, string])[] = [
  [Hint.MainTag, '<main>'],
  [Hint.ArticleTag, '<article>'],
  [Hint.HeaderTag, '<header>'],
  [Hint.Form, '<form> <fieldset> filter filters facet facets sort refinement'],
  [Hint.Control, '<button> <label> <legend> btn button'],
  [Hint.List, '<ul> <ol> <dl>'],
  [Hint.Table, '<table>'],
  [Hint.Quote, '<blockquote>'],
  [Hint.Figure, '<figure> gallery slideshow photo image img video player'],
  [Hint.Caption, '<figcaption> caption credit credits cutline'],
  [Hint.Hidden, '<hidden>'],
  [Hint.Unspoken, '<unspoken> sr visually screen hidden hide'],
  [Hint.Body, 'content body entry article text prose story markdown rte richtext wysiwyg description main'],
  [
    Hint.Menu,
    '<nav> <menu> nav navbar navigation menu submenu megamenu dropdown breadcrumb crumbs pagination pager toolbar skip',
  ],
  [Hint.Footer, '<footer> footer foot copyright legal disclaimer disclosure'],
  [Hint.Sidebar, '<aside> complementary sidebar aside rail'],
  [Hint.Comment, 'comment respond reply replies disqus'],
  [Hint.Related, 'related recommended similar popular trending latest recent more next prev previous teaser upsell'],
  [Hint.Share, 'share sharing sharedaddy social follow print signature sig userinfo userstats postprofile extras'],
  [Hint.Promotion, 'ad ads advert advertisement sponsor promo cta banner newsletter subscribe signup donate'],
  [Hint.Overlay, '<dialog> dialog modal popup overlay drawer cookie cookies consent gdpr tooltip popover'],
  [Hint.Author, '<address> author byline bio writer contributor creator username poster'],
  [Hint.Meta, '<time> meta metadata date time published posted updated timestamp dateline tags tag category'],
  [Hint.Contents, 'toc'],
  [Hint.Card, 'card cards tile grid carousel slider swiper slide'],
  [Hint.Product, 'product price sku'],
  [Hint.Review, 'review reviews rating testimonial'],
  [Hint.Panel, '<details> faq faqs accordion tabpanel collapse'],
  [Hint.Post, 'post message answer topic thread'],
  [Hint.Title, 'title headline heading'],
  [Hint.Lead, 'subtitle subhead dek deck standfirst excerpt summary lead intro hero'],
];

export const HINT_COUNT: number = WORDS.length;

export const HINT_BY_TOKEN: TokenMap = new TokenMap(
  WORDS.flatMap(([hint, list]) =>
    words(list).map((word) => [toToken(word.startsWith('<') ? word : word.slice(0, NAME_LETTERS)), hint] as const),
  ),
);
