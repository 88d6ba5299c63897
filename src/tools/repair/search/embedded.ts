/** Looks for a query's old values in the data that new pages embed. */
import type { Page } from '../../../document/page/page.js';
import { WeirError } from '../../../util/errors.js';
import { squeeze } from '../selectors/page-text.js';
import type { Expectation } from './candidates.js';
import { spread } from './evidence.js';
import { buildTrimmer, readNumber } from './keys.js';

const PAGES_READ = 24;
/** Scripts are slow to read, so the search ends if this many pages have had nothing. */
const PAGES_PROBED = 4;
const MOST_DEPTH = 12;
const LEAST_AGREEMENT = 0.55;
const SOURCES: Readonly<Record<string, (page: Page) => unknown>> = {
  'page.jsonLd()': (page) => page.jsonLd(),
  'page.nextData()': (page) => page.nextData(),
  'page.appData()': (page) => page.appData(),
  'page.metadata().meta': (page) => page.metadata().meta,
};

export interface EmbeddedValue {
  /** The expression that gives it. `[i]` stands for each member of a list. */
  readonly path: string;
  readonly agreement: number;
}

function* listLeaves(value: unknown, path: string, depth: number = 0): Iterable<[path: string, value: string]> {
  if (typeof value === 'string' || typeof value === 'number') yield [path, String(value)];
  if (typeof value !== 'object' || value === null || depth === MOST_DEPTH) return;
  for (const [key, inner] of Object.entries(value)) {
    const step = Array.isArray(value)
      ? `[${key}]`
      : /^[a-z_$][\w$]*$/i.test(key)
        ? `.${key}`
        : `[${JSON.stringify(key)}]`;
    yield* listLeaves(inner, path + step, depth + 1);
  }
}

const leavesByPage: WeakMap<Page, [path: string, value: string][]> = new WeakMap();

function readLeaves(page: Page): [path: string, value: string][] {
  const leaves =
    leavesByPage.get(page) ??
    Object.entries(SOURCES).flatMap(([path, read]) => {
      try {
        return [...listLeaves(read(page), path)];
      } catch (error) {
        if (error instanceof WeirError) return [];
        throw error;
      }
    });
  leavesByPage.set(page, leaves);
  return leaves;
}

/** `isList` is for a query that has several values on a page. */
export function findEmbedded(expectations: readonly Expectation[], isList: boolean): EmbeddedValue | undefined {
  const filled = spread(
    expectations.filter(({ known }) => known.values.length > 0),
    PAGES_READ,
  );
  const trim = buildTrimmer(filled.map(({ known }) => known.values[0]));
  const counts = new Map<string, number>();
  for (const [at, { known, place }] of filled.entries()) {
    if (at === PAGES_PROBED && counts.size === 0) break;
    const [value] = known.values;
    const texts = [squeeze(value), squeeze(trim(value))];
    const number = /\p{L}/u.test(trim(value)) ? undefined : readNumber(value);
    const isSame = (leaf: string): boolean => texts.includes(squeeze(leaf)) || (leaf !== '' && Number(leaf) === number);
    const paths = readLeaves(place.page).flatMap(([path, leaf]) =>
      isSame(leaf) ? (isList ? path.replace(/\[\d+\](?!.*\[\d+\])/, '[i]') : path) : [],
    );
    for (const path of new Set(paths)) counts.set(path, (counts.get(path) ?? 0) + 1);
  }
  const [path, count] = [...counts].sort((a, b) => b[1] - a[1]).at(0) ?? ['', 0];
  return count > 0 && count >= LEAST_AGREEMENT * filled.length ? { path, agreement: count / filled.length } : undefined;
}
