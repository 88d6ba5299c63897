/** What a query found on old pages, beside the places where it runs on new ones. */
import type { Page } from '../../../document/page/page.js';
import type { NodeRef } from '../../../document/tree/node-ref.js';
import { groupBy } from '../../../util/group-by.js';
import type { QueryCall, QueryResult, SpiderQuery } from '../recording/query.js';

export interface QueryPlace {
  readonly page: Page;
  readonly scope: readonly NodeRef[];
}

/** One call on an old page. */
export interface Example {
  readonly call: QueryCall;
  /** All the calls on its page. */
  readonly calls: readonly QueryCall[];
  readonly before: QueryPlace;
  /** The same page, or the same card, in the new crawl. */
  readonly after: QueryPlace | undefined;
}

export interface QueryEvidence {
  readonly query: SpiderQuery;
  readonly examples: readonly Example[];
  /** Where it runs on new pages, whether or not an old one matches. */
  readonly places: readonly QueryPlace[];
}

/** A query's new text. */
export interface QueryFix {
  /** Texts that give the same results, the best first. */
  readonly texts: readonly string[];
  /** Texts for the same value in another notation, in case the spider can't read the first. */
  readonly notations: readonly string[];
  /** What stands in for the old values, where those could not be found. */
  readonly weakerBasis?: string;
  /** If it is a list for several templates, the path for each. */
  readonly parts?: readonly string[];
  /** The share of the old results that it finds again. */
  readonly agreement: number;
}

export interface Refusal {
  readonly status: 'dropped' | 'moved' | 'ambiguous';
  readonly reason: string;
  /** A selector, or the expression for a value in embedded data. */
  readonly suggestion?: string;
}

export interface Finding {
  readonly evidence: QueryEvidence;
  /** Absent for a query that still works. */
  readonly problem?: 'nothing' | 'other' | 'partly';
  readonly fix?: QueryFix;
  readonly refusal?: Refusal;
  /** Whether another text gives what the fix gives, or what a working query does. */
  readonly accepts: (text: string) => boolean;
}

export function onlyNodes(results: readonly QueryResult[]): NodeRef[] {
  return results.filter((result) => typeof result === 'number');
}

/** At most `most` of a list, evenly spread. */
export function spread<Item>(items: readonly Item[], most: number): Item[] {
  if (items.length <= most) return [...items];
  return Array.from({ length: most }, (_, index) => items[Math.floor((index * items.length) / most)]);
}

export function mean(numbers: readonly number[]): number {
  return numbers.reduce((sum, each) => sum + each, 0) / Math.max(numbers.length, 1);
}

/** What two lists share, from 0 to 1, in any order. Two empty ones are alike. */
export function compareLists(a: readonly string[], b: readonly string[]): number {
  if (a.length <= 1 && b.length <= 1) return a[0] === b[0] ? 1 : 0;
  const left = groupBy(a, (each) => each);
  return (2 * b.filter((each) => left.get(each)?.pop() !== undefined).length) / (a.length + b.length);
}
