import { type Page, parse } from '../../document/page/page.js';
import { QueryError } from '../../util/errors.js';
import { cssPaths } from './css-steps.js';
import { frameHints, hiddenHints, pageHints } from './hidden-hints.js';
import { nameHints } from './name-hints.js';
import { placeHints } from './place-hints.js';
import { type Language, type QueryPath, queryUpTo } from './steps.js';
import { type QueryHint, FailingStep } from './stop.js';
import { xpathPaths } from './xpath-steps.js';

/** No CSS selector starts like this, or has a slash or an "@" outside its strings and brackets. */
const LIKE_XPATH = /^\s*(?:[/(@$]|\.\.?\/|[\w-]+\()|^[^"'[(]*\/(?!\*)|\[\s*@/;

/** Throws if the query is valid neither for HTML nor for XML. */
export function checkQuery(language: Language, query: string): void {
  try {
    parse('')[language](query);
  } catch (error) {
    // A prefixed name is an error in HTML alone.
    try {
      parse('<a/>', { contentType: 'text/xml' })[language](query);
    } catch {
      throw error;
    }
  }
}

export function languageOf(query: string): Language {
  try {
    checkQuery('css', query);
    return 'css';
  } catch (error) {
    if (!(error instanceof QueryError)) throw error;
    return LIKE_XPATH.test(query) ? 'xpath' : 'css';
  }
}

export interface Trace {
  readonly path: QueryPath;
  /** How many results each step has, up to the first that has none. */
  readonly counts: readonly number[];
  readonly stop: FailingStep | undefined;
}

/** Follows each path of a valid query through a page. */
export function trace(page: Page, language: Language, query: string): Trace[] {
  const paths = language === 'css' ? cssPaths(query, page.tree.isXml) : xpathPaths(query);
  return paths.map((path) => {
    const counts: number[] = [];
    for (const step of path) {
      counts.push(page[language](queryUpTo(step)).length);
      if (counts.at(-1) === 0) return { path, counts, stop: new FailingStep(page, language, path, counts.length - 1) };
    }
    return { path, counts, stop: undefined };
  });
}

/** The likely causes. Those with a fix that was seen to work come first. */
export function hintsFor(stop: FailingStep): QueryHint[] {
  const found = [...placeHints(stop), ...nameHints(stop), ...hiddenHints(stop)];
  const fixes = found.filter(({ fix }) => fix !== undefined);
  const others = found.filter(({ fix }) => fix === undefined);
  if (fixes.length === 0) others.push(...pageHints(stop.page));
  return fixes.length + others.length > 0 ? [...fixes, ...others] : frameHints(stop.page);
}
