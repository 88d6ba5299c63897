/** Selectors in a form that can be written as CSS or as XPath. Whatever comes from a page is escaped here. */
import { cssName } from '../../why/spelling.js';
import type { Language } from '../../why/steps.js';

/** A condition on an element, in both languages. CSS can't say some, and XPath can't say others. */
export interface ElementCondition {
  readonly css: string | undefined;
  readonly xpath: string | undefined;
}

export interface SelectorStep {
  /** How it stands to the step before, or to the scope. */
  readonly axis: 'descendant' | 'child' | 'next' | 'self';
  /** Empty for any. */
  readonly tag: string;
  readonly conditions: readonly ElementCondition[];
}

/** What is taken from the last step's elements. `texts` are all the text nodes below it, and `text` its own. */
export type SelectorTarget =
  { readonly kind: 'element' | 'text' | 'texts' } | { readonly kind: 'attribute'; readonly name: string };

export interface SelectorPath {
  readonly steps: readonly SelectorStep[];
  /** The lower, the more a person would want it in their code. */
  readonly cost: number;
}

const PLAIN_NAME = /^[a-zA-Z_][\w-]*$/;

/** CSSOM: "serialize a string". */
function cssString(text: string): string {
  const escaped = text
    .replaceAll(/["\\]/g, '\\$&')
    .replaceAll(/[\0-\x1f\x7f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `);
  return `"${escaped}"`;
}

/** XPath has no escapes. */
function xpathString(text: string): string {
  if (!text.includes('"')) return `"${text}"`;
  if (!text.includes("'")) return `'${text}'`;
  return `concat("${text.replaceAll('"', `", '"', "`)}")`;
}

function xpathAttribute(name: string): string {
  return PLAIN_NAME.test(name) ? `@${name}` : `@*[name()=${xpathString(name)}]`;
}

export function hasClass(name: string): ElementCondition {
  return { css: `.${cssName(name)}`, xpath: `has-class(${xpathString(name)})` };
}

export function hasAttribute(name: string, value?: string, operator: '=' | '*=' | '^=' = '='): ElementCondition {
  const attribute = xpathAttribute(name);
  if (value === undefined) return { css: `[${cssName(name)}]`, xpath: attribute };
  const test = operator === '*=' ? 'contains' : 'starts-with';
  const isId = name === 'id' && operator === '=';
  return {
    css: isId ? `#${cssName(value)}` : `[${cssName(name)}${operator}${cssString(value)}]`,
    xpath: operator === '=' ? `${attribute}=${xpathString(value)}` : `${test}(${attribute}, ${xpathString(value)})`,
  };
}

/** `variable` is the name of an XPath variable that holds the text. */
export function containsText(text: string, variable?: string): ElementCondition {
  if (variable !== undefined) return { css: undefined, xpath: `contains(., $${variable})` };
  return { css: `:contains(${cssString(text)})`, xpath: `contains(., ${xpathString(text)})` };
}

export function equalsText(text: string, variable?: string, end: string = ''): ElementCondition {
  const named = end === '' ? `$${variable}` : `concat($${variable}, ${xpathString(end)})`;
  return { css: undefined, xpath: `normalize-space()=${variable === undefined ? xpathString(text + end) : named}` };
}

export function hasChild(tag: string, { css, xpath }: ElementCondition): ElementCondition {
  return {
    css: css && `:has(> ${cssName(tag)}${css})`,
    xpath: xpath && PLAIN_NAME.test(tag) ? `${tag}[${xpath}]` : undefined,
  };
}

export function not({ css, xpath }: ElementCondition): ElementCondition {
  return { css: css && `:not(${css})`, xpath: xpath && `not(${xpath})` };
}

/** Among the siblings of its tag, from 1. */
export function isAtPosition(position: number | 'last'): ElementCondition {
  if (position === 'last') return { css: ':last-of-type', xpath: 'last()' };
  return { css: position === 1 ? ':first-of-type' : `:nth-of-type(${position})`, xpath: String(position) };
}

function writeCss(steps: readonly SelectorStep[], target: SelectorTarget): string | undefined {
  let text = '';
  for (const { axis, tag, conditions } of steps) {
    if (conditions.some(({ css }) => css === undefined)) return undefined;
    const compound = cssName(tag) + conditions.map(({ css }) => css).join('');
    text += axis === 'self' ? ':scope' : `${{ descendant: ' ', child: ' > ', next: ' + ' }[axis]}${compound || '*'}`;
  }
  const end =
    target.kind === 'attribute'
      ? `::attr(${cssName(target.name)})`
      : { element: '', text: '::text', texts: ' ::text' }[target.kind];
  return text.trimStart() + end;
}

function writeXPath(steps: readonly SelectorStep[], target: SelectorTarget, isRelative: boolean): string | undefined {
  let text = isRelative ? '.' : '';
  for (const { axis, tag, conditions } of steps) {
    if (conditions.some(({ xpath }) => xpath === undefined)) return undefined;
    if (axis === 'self') continue;
    const name = PLAIN_NAME.test(tag) ? tag : tag === '' ? '*' : `*[name()=${xpathString(tag)}]`;
    const tests = conditions.map(({ xpath }) => `[${xpath}]`).join('');
    text +=
      axis === 'next' ? `/following-sibling::${name}[1]${tests}` : `${axis === 'child' ? '/' : '//'}${name}${tests}`;
  }
  return (
    text +
    (target.kind === 'attribute'
      ? `/${xpathAttribute(target.name)}`
      : { element: '', text: '/text()', texts: '//text()' }[target.kind])
  );
}

/** Gives nothing if the language can't say it. `isRelative` is for a query on a selection. */
export function writeSelector(
  { steps }: SelectorPath,
  target: SelectorTarget,
  language: Language,
  isRelative: boolean,
): string | undefined {
  return language === 'css' ? writeCss(steps, target) : writeXPath(steps, target, isRelative);
}
