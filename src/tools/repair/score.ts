/** How queries do over many pages. */
import type { Page } from '../../document/page/page.js';
import { PageLimitError, QueryError } from '../../util/errors.js';
import { detached } from '../../util/memoize.js';
import type { Language } from '../why/steps.js';

const KEPT_PAGES = 100;
const KEPT_VALUES = 10;
const COUNTED_VALUES = 10_000;
const LONGEST_VALUE = 200;

export interface ScoredQuery {
  readonly language: Language;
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

/** The query must be valid: see `checkQuery`. */
export class QueryTally {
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
