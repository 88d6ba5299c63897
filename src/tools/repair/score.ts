/** How queries do over many pages. */
import { setImmediate } from 'node:timers/promises';
import type { Page } from '../../document/page/page.js';
import { PageLimitError, QueryError } from '../../util/errors.js';
import { detached } from '../../util/memoize.js';
import type { SelectorLanguage } from './selectors/syntax.js';

const KEPT_PAGES = 100;
const KEPT_VALUES = 10;
const COUNTED_VALUES = 10_000;
const LONGEST_VALUE = 200;
const SLICE_MS = 50;

export interface ScoredQuery {
  readonly language: SelectorLanguage;
  readonly query: string;
}

export interface QueryScore extends ScoredQuery {
  readonly pages: number;
  /** The pages on which the first result is not blank. */
  readonly pagesMatched: number;
  /** The pages on which it has a result, and the first is blank, as an image is. */
  readonly pagesBlank: number;
  /** The pages on which it has more than one result. */
  readonly pagesWithSeveral: number;
  /** Of the first results, up to 10,000. */
  readonly distinctValues: number;
  /** The commonest first results. */
  readonly values: { readonly value: string; readonly pages: number }[];
  /** The names of the first hundred pages on which it gives nothing. */
  readonly failures: string[];
}

export interface ScoreOptions {
  /** Gets the scores so far, every 50 ms. Other work of the process runs then too. */
  readonly onProgress?: (scores: QueryScore[]) => void;
  /** Ends the scoring early, with the scores so far. */
  readonly signal?: AbortSignal;
}

class Tally {
  private pages: number = 0;
  private pagesMatched: number = 0;
  private pagesBlank: number = 0;
  private pagesWithSeveral: number = 0;
  private readonly values: Map<string, number> = new Map();
  private readonly failures: string[] = [];

  constructor(private readonly scored: ScoredQuery) {}

  get score(): QueryScore {
    const { scored, pages, pagesMatched, pagesWithSeveral, values, failures } = this;
    const commonest = [...values].sort((a, b) => b[1] - a[1]).slice(0, KEPT_VALUES);
    return {
      language: scored.language,
      query: scored.query,
      pages,
      pagesMatched,
      pagesBlank: this.pagesBlank,
      pagesWithSeveral,
      distinctValues: values.size,
      values: commonest.map(([value, count]) => ({ value, pages: count })),
      failures: [...failures],
    };
  }

  add(page: Page, name: string): void {
    const [value, results] = this.read(page);
    this.pages++;
    if (value === '') {
      if (results > 0) this.pagesBlank++;
      if (this.failures.length < KEPT_PAGES) this.failures.push(name);
      return;
    }
    this.pagesMatched++;
    if (results > 1) this.pagesWithSeveral++;
    const count = this.values.get(value) ?? 0;
    if (count > 0 || this.values.size < COUNTED_VALUES) this.values.set(detached(value), count + 1);
  }

  private read(page: Page): [first: string, results: number] {
    try {
      const results = page[this.scored.language](this.scored.query);
      return [results.at(0)?.text().slice(0, LONGEST_VALUE) ?? '', results.length];
    } catch (error) {
      // A query may suit only the XML among the pages, or only the HTML.
      if (error instanceof QueryError || error instanceof PageLimitError) return ['', 0];
      throw error;
    }
  }
}

/** The queries must be valid: see `checkQuery`. */
export async function scoreQueries(
  queries: readonly ScoredQuery[],
  pages: AsyncIterable<{ readonly page: Page; readonly name: string }>,
  { onProgress, signal }: ScoreOptions = {},
): Promise<QueryScore[]> {
  const tallies = queries.map((query) => new Tally(query));
  let sliceEnd = performance.now() + SLICE_MS;
  for await (const { page, name } of pages) {
    for (const tally of tallies) tally.add(page, name);
    if (performance.now() < sliceEnd) continue;
    onProgress?.(tallies.map(({ score }) => score));
    await setImmediate();
    if (signal?.aborted === true) break;
    sliceEnd = performance.now() + SLICE_MS;
  }
  return tallies.map(({ score }) => score);
}
