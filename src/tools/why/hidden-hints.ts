/** What the query wants is in the source, but not among the page's elements. Or the page is not what was expected. */
import { parseContentType } from '../../document/encoding/content-type.js';
import { type Page, parse } from '../../document/page/page.js';
import { isSuccess } from '../../document/request/statuses.js';
import { quoted } from './spelling.js';
import { queryUpTo } from './steps.js';
import type { QueryHint, FailingStep } from './stop.js';

/** A page with scripts and less text than this is a shell that they fill. */
const LEAST_TEXT = 60;
const JS_ESCAPE = /\\(?:u([\da-f]{4})|x([\da-f]{2})|(["'/]))/gi;

interface HidingPlace {
  readonly markupIn: (page: Page) => string[];
  readonly message: string;
}

function unescaped(script: string): string {
  return script.replaceAll(JS_ESCAPE, (_, wide?: string, narrow?: string, mark?: string) =>
    mark === undefined ? String.fromCharCode(Number.parseInt(wide ?? narrow ?? '', 16)) : mark,
  );
}

function templatesIn(page: Page): string[] {
  const markup: string[] = [];
  for (let level = page.css('template'); level.length > 0 && markup.length < 1000; level = level.css('template'))
    markup.push(...level.map((template) => template.html()));
  return markup;
}

const HIDING_PLACES: readonly HidingPlace[] = [
  {
    markupIn: templatesIn,
    message: "It is inside a <template>, which a query on the page doesn't enter. Use page.css('template').css(...).",
  },
  {
    markupIn: (page) => page.xpath('//comment()').map((comment) => comment.xpath('string()').get() ?? ''),
    message: "It is inside a comment. Give parse() the text of page.xpath('//comment()') to query it.",
  },
  {
    markupIn: (page) => page.getAll('script::text').map(unescaped),
    message: 'It is inside a <script>, as text. Give parse() that text to query it.',
  },
  {
    markupIn: (page) => page.getAll('iframe::attr(srcdoc)'),
    message: "It is in the srcdoc of an <iframe>. Give parse() the value of 'iframe::attr(srcdoc)' to query it.",
  },
  {
    markupIn: (page) => page.getAll(page.tree.isXml ? '::text' : ':not(script)::text'),
    message: 'It is text that looks like markup: escaped, in CDATA or in a <textarea>. Give parse() that text.',
  },
];

function scriptHints({ page, step: { test } }: FailingStep): QueryHint[] {
  const wanted = 'value' in test ? test.value : test.kind === 'class' || test.kind === 'id' ? test.name : undefined;
  if (wanted === undefined || wanted.length < 3) return [];
  const word = new RegExp(String.raw`["'\`.# ]${wanted.replaceAll(/[^\w\s]/g, '\\$&')}["'\` ](?!\s*[=:])`);
  if (!page.getAll('script::text').some((script) => word.test(script))) return [];
  return [{ message: `A script mentions ${quoted(wanted)}, so it may add this in a browser. Try --render.` }];
}

export function hiddenHints(stop: FailingStep): QueryHint[] {
  const { kind } = stop.step.test;
  if (kind === 'text-of' || kind === 'attribute-value-of' || kind === 'position') return [];
  const queries = [queryUpTo(stop.step), stop.alone];
  const holdsIt = (markup: string): boolean => {
    if (!markup.includes('<')) return false;
    const fragment = parse(markup, { fragment: true });
    return queries.some((query) => stop.find(query, fragment).length > 0);
  };
  const places = HIDING_PLACES.filter(({ markupIn }) => markupIn(stop.page).some(holdsIt));
  if (places.length > 0) return places.map(({ message }) => ({ message }));
  return stop.find(stop.alone).length > 0 ? [] : scriptHints(stop);
}

export function pageHints(page: Page): QueryHint[] {
  const hints: QueryHint[] = [];
  const add = (message: string): number => hints.push({ message });
  if (!isSuccess(page.status)) add(`The server answered ${page.status}, so this may not be the page that you expect.`);
  const isJson = /[/+]json$/.test(parseContentType(page.headers['content-type']).essence);
  if (page.body.length === 0) add('The page is empty.');
  else if (isJson || /^\s*(?:\{\s*"|\[\s*[{"])/.test(page.source)) add('This is JSON. Read it with page.json().');
  else if (page.css('script').length > 0 && page.css('body').text().length < LEAST_TEXT) {
    add('The page has scripts and almost no text, so a browser probably builds it. Try --render.');
    if (page.css('script#__NEXT_DATA__').length > 0) add('Its data may be in page.nextData().');
    if (page.jsonLd().length > 0) add('Its data may be in page.jsonLd().');
  }
  return hints;
}

/** The last guess, when nothing on the page is like what the query wants. */
export function frameHints(page: Page): QueryHint[] {
  if (page.css('iframe[src], frame[src]').length === 0) return [];
  return [{ message: "The page has frames, each a page of its own. Follow 'iframe::attr(src)' if it is in one." }];
}
