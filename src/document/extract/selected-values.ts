/** `price()` and `date()` of what a query found. They read the first result that isn't blank. */
import { optionChecker } from '../page/arguments.js';
import { contentOf } from '../page/content.js';
import { isUndisplayed } from '../page/hidden.js';
import { isSetApart, looseText } from '../page/readable-text.js';
import { TypeSet } from '../tree/element-type.js';
import { Name } from '../tree/known-names.js';
import { NodeKind, NONE } from '../tree/layout.js';
import { knownName } from '../tree/name-table.js';
import { isElementRef, nodeOfRef, type NodeRef, stringValue } from '../tree/node-ref.js';
import { type NodeId, ROOT } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { DATE_OPTIONS, type DateOptions, readDate } from './dates/parse-date.js';
import { localesAt } from './page-locale.js';
import { DECIMAL } from './prices/numerals.js';
import { type Price, PRICE_OPTIONS, type PriceOptions, readPrice } from './prices/parse-price.js';

type Found = NodeRef | string;

const checkPriceOptions = optionChecker<PriceOptions>('price()', PRICE_OPTIONS);
const checkDateOptions = optionChecker<DateOptions>('date()', DATE_OPTIONS);

const DATETIME = knownName('datetime');
const RAISED = TypeSet.of([Name.Sup, Name.Sub, Name.Small]);
const STRUCK = TypeSet.of([Name.S, Name.Strike, knownName('del')]);
const FORMER_CLASS = /line-through|strike|(?<![a-z])(?:old|was|compare)(?:price|(?![a-z]))/i;
/** A larger element with such a class holds the new price too. */
const MAX_FORMER_NODES = 8;
/** Stands where an element begins. Style sheets set apart what touches in the markup. */
const EDGE = '\ue001';
const BETWEEN_WORDS = /(?<=[\p{L}\p{N}])\ue001+(?=[\p{Lu}\p{N}])/gu;
/** A digit alone goes on with a whole number, as on a counter. */
const BETWEEN_NUMBERS = /(?<=[.,]\d\d)\ue001+(?=\d)|(?<=\d)\ue001+(?=\d(?![\ue000\ue001]|\s*(?:\p{Sc}|$)))/gu;
const TOUCHING_CENTS = /(?<=\d)\ue001+(?=\d\d\s?\p{Sc})/gu;
/** Stands before two digits that have an element of their own. */
const SMALL = '\ue000';
const CENTS = /^\s*\p{Nd}{2}\s*(?:[\p{Sc}*]\s*)?$|^\s*\p{Nd}{2}\s*(?:zł|Kč|kr|lei|TL|лв\.?)\s*$/u;
const BEFORE_CENTS = /(?:([.,]\p{Nd}{1,2})|(\p{Nd})\s{0,80}[.,]?)\s{0,80}\ue000\s*/gu;

function textOf(tree: Tree, found: Found, mark?: string): string {
  if (typeof found === 'string') return found;
  if (!isElementRef(tree, found)) return stringValue(tree, found);
  return tree.isHtml(found, Name.Meta)
    ? (tree.getAttribute(found, Name.Content) ?? '')
    : looseText(tree, found, undefined, mark);
}

function firstFilled(tree: Tree, results: readonly Found[]): Found | undefined {
  let blankUpTo = 0;
  for (const found of results) {
    const isElement = typeof found === 'number' && isElementRef(tree, found);
    if (isElement && tree.hasAttribute(found, DATETIME)) return found;
    if (isElement && found < blankUpTo && !tree.isHtml(found, Name.Meta)) continue;
    if (textOf(tree, found).trim() !== '') return found;
    if (isElement) blankUpTo = Math.max(blankUpTo, tree.end(found));
  }
  // One that a script fills may hold its value in an attribute.
  return results.at(0);
}

function localesFor(tree: Tree, found: Found, stated: string | undefined): string[] {
  return stated === undefined ? localesAt(tree, typeof found === 'string' ? ROOT : nodeOfRef(found)) : [stated];
}

/** Whether the element holds the old price, or one that the page doesn't show. */
function isPassedOver(tree: Tree, element: NodeId): boolean {
  if (STRUCK.has(tree.type(element)) || isUndisplayed(tree, element)) return true;
  if (tree.getAttribute(element, Name.Style)?.includes('line-through') === true) return true;
  return (
    tree.end(element) - element <= MAX_FORMER_NODES && FORMER_CLASS.test(tree.getAttribute(element, Name.Class) ?? '')
  );
}

/** The text with `1.169<sup>10</sup>` as a decimal number, and with no footnote's mark joined to a number. */
function priceText(tree: Tree, root: NodeId, keepsAll: boolean): string {
  const substitute = (element: NodeId): string | undefined => {
    if (!keepsAll && isPassedOver(tree, element)) return ' ';
    // The digits may lie in further elements, with nothing beside them.
    const isLeaf = tree.end(element) - element <= 4 && tree.kind(tree.end(element) - 1) === NodeKind.Text;
    const own = isLeaf ? tree.textContent(element) : '';
    const isMarked =
      own !== '' &&
      (RAISED.has(tree.type(element)) || /cent|dec|frac/i.test(tree.getAttribute(element, Name.Class) ?? ''));
    const isApart = isSetApart(tree, element) && !isMarked;
    // `<span>29 €</span>` is a whole price, unless it is set small.
    const isWhole = /[^\s\p{Nd}]/u.test(own) && !isMarked;
    if (CENTS.test(own) && !isApart && !isWhole) return SMALL + own;
    return tree.isHtml(element, Name.Sup) && /^\s*\d\)?\s*$/.test(own) ? ' ' : undefined;
  };
  return looseText(tree, root, substitute, EDGE)
    .replace(TOUCHING_CENTS, SMALL)
    .replace(BETWEEN_NUMBERS, ' ')
    .replaceAll(EDGE, '')
    .replace(BEFORE_CENTS, (_, decimals?: string, digit?: string) =>
      decimals === undefined ? digit + DECIMAL : `${decimals} `,
    )
    .replaceAll(SMALL, '');
}

/** The text of the price that an element shows. One that is passed over counts only if there is no other. */
export function shownPrice(tree: Tree, element: NodeId): string {
  const current = priceText(tree, element, false);
  return readPrice(current, {}) === null ? priceText(tree, element, true) : current;
}

/** For a number that is written for machines, in which a point never groups digits. */
export function withPointAsDecimal(text: string): string {
  return text.trim().replace(/^(\d+)\.(\d+)$/, `$1${DECIMAL}$2`);
}

/** Where the locales disagree, the page hasn't said. */
export function agreedPrice(text: string, locales: readonly string[], currency: string | undefined): Price | null {
  const [first, ...others] = locales.map((locale) => readPrice(text, { locale, currency }));
  if (others.some((other) => other?.amount !== first?.amount)) return readPrice(text, { currency });
  return first && others.some((other) => other?.currency !== first.currency) ? { ...first, currency: null } : first;
}

export function selectedPrice(tree: Tree, results: readonly Found[], options: PriceOptions): Price | null {
  checkPriceOptions(options);
  const found = firstFilled(tree, results);
  if (found === undefined) return null;
  const read = (text: string): Price | null =>
    agreedPrice(text, localesFor(tree, found, options.locale), options.currency);
  if (typeof found === 'string' || !isElementRef(tree, found)) return read(textOf(tree, found));
  return read(shownPrice(tree, found)) ?? read(withPointAsDecimal(tree.getAttribute(found, Name.Content) ?? ''));
}

/** The `datetime` or `content` of the element, or the `datetime` of the one that it is inside, or all those inside it. */
function datetimesOf(tree: Tree, element: NodeId): string[] {
  const parent = tree.parentElement(element);
  const own = tree.getAttribute(element, DATETIME) ?? tree.getAttribute(element, Name.Content);
  if (own !== null) return [own];
  const isTime = (node: NodeId): boolean =>
    tree.isElement(node) &&
    tree.hasAttribute(node, DATETIME) &&
    !tree.isHtml(node, knownName('del')) &&
    !tree.isHtml(node, knownName('ins'));
  const holders = parent !== NONE && isTime(parent) ? [parent] : [];
  for (let node = element + 1, end = tree.end(element); node < end; node++) if (isTime(node)) holders.push(node);
  return holders.map((holder) => tree.getAttribute(holder, DATETIME) ?? '');
}

export function selectedDate(tree: Tree, results: readonly Found[], options: DateOptions): string | null {
  checkDateOptions(options);
  const found = firstFilled(tree, results);
  if (found === undefined) return null;
  const { timeZone, now = contentOf(tree).fetchedAt } = options;
  const read = (text: string, locales: readonly string[]): string | null => {
    const dates = new Set(locales.map((locale) => readDate(text, { locale, now, timeZone })));
    return dates.size === 1 ? [...dates][0] : null;
  };
  const locales = localesFor(tree, found, options.locale);
  const isElement = typeof found === 'number' && isElementRef(tree, found);
  const stated = new Set((isElement ? datetimesOf(tree, found) : []).map((text) => read(text, locales)));
  stated.delete(null);
  if (stated.size > 0) return stated.size === 1 ? [...stated][0] : null;
  return read(textOf(tree, found, EDGE).replace(BETWEEN_WORDS, ' ').replaceAll(EDGE, ''), locales);
}
