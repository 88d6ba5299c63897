/** For `weir why`: what a query found before the site changed, and where those values are now. */
import type { Page } from '../../document/page/page.js';
import { ROOT } from '../../document/tree/records.js';
import { WeirError } from '../../util/errors.js';
import { groupBy } from '../../util/group-by.js';
import type { PageFilter } from '../pages/crawled-pages.js';
import { SpiderContext } from './context.js';
import { pairPages } from './history/pairing.js';
import { chooseRuns } from './history/runs.js';
import { choosePages } from './history/sample.js';
import { runQuery, SpiderQuery } from './recording/query.js';
import { findFullestRun } from './recording/run-pages.js';
import { type Example, type Finding, mean, type QueryPlace } from './search/evidence.js';
import { examineQuery } from './search/examine.js';
import { ResultReader } from './search/reader.js';
import type { ScoredQuery } from './score.js';

export interface QueryHistory {
  readonly baseline: number;
  readonly callback: string;
  /** The old pages that were examined, and those on which the query found something. */
  readonly pages: number;
  readonly pagesMatched: number;
  readonly sample: string | null;
  /** A query that finds the same on the new pages, with the share of old values that it finds. */
  readonly fix: string | null;
  readonly agreement: number | null;
  readonly weakerEvidence: string | null;
  /** Why there is none. */
  readonly reason: string | null;
  readonly suggestion: string | null;
}

export interface HistoryFilter extends PageFilter {
  /** Stands for the callback that got this page. */
  readonly url?: string;
}

type PagePair = readonly [before: Page, after: Page | undefined];

function examine(query: SpiderQuery, pairs: readonly PagePair[], places: readonly QueryPlace[]): Finding | undefined {
  const examples = pairs.map(([page, now]): Example => {
    const call = { query, parent: undefined, scope: [ROOT], found: runQuery(query, query.text, page, [ROOT]) };
    return { call, calls: [call], before: { page, scope: [ROOT] }, after: now && { page: now, scope: [ROOT] } };
  });
  const isList = mean(examples.filter(({ call }) => call.found.length > 0).map(({ call }) => call.found.length)) > 1.5;
  // The spider may have taken all the results, or only the first.
  query.takes = isList ? 'each' : 'first';
  const finding = examineQuery({ query, examples, places }).at(0);
  if (!isList || finding?.refusal === undefined) return finding;
  query.takes = 'first';
  return examineQuery({ query, examples, places }).find(({ fix }) => fix !== undefined) ?? finding;
}

async function trace(
  context: SpiderContext,
  { language, query: text }: ScoredQuery,
  { callback: given, match = '', url }: HistoryFilter,
): Promise<QueryHistory[]> {
  const { crawl, baseline } = chooseRuns(context, {});
  if (baseline === undefined) return [];
  const [before, after] = [context.openRun(baseline), context.openRun(findFullestRun(context.store, crawl))];
  const callback = given ?? after.pages.find((page) => page.url === url)?.callback;
  const { pairs } = await pairPages(before, after);
  const taken = new Set(pairs.values());
  const newPages = groupBy(
    choosePages(after, (page) => taken.has(page)).filter((page) => !taken.has(page)),
    (page) => page.callback,
  );
  const chosen = choosePages(before, (page) => pairs.has(page)).filter(
    (page) => page.callback === (callback ?? page.callback) && page.url.includes(match),
  );
  const histories: QueryHistory[] = [];
  for (const [name, stored] of groupBy(chosen, (page) => page.callback)) {
    const read: PagePair[] = [];
    for (const each of stored) {
      const [page, now] = [await before.read(each), pairs.get(each)];
      if (page !== undefined) read.push([page, now && (await after.read(now))]);
    }
    const unpaired = await Promise.all((newPages.get(name) ?? []).map((page) => after.read(page)));
    const places = [...read.map(([, now]) => now), ...unpaired].flatMap((page) =>
      page === undefined ? [] : { page, scope: [ROOT] },
    );
    let finding: Finding | undefined;
    try {
      finding = examine(new SpiderQuery(name, undefined, language, text, undefined, text), read, places);
    } catch (error) {
      // The query doesn't suit these pages' format.
      if (!(error instanceof WeirError)) throw error;
    }
    if (finding?.problem === undefined) continue;
    const { fix, refusal, evidence } = finding;
    const matched = evidence.examples.filter(({ call }) => call.found.length > 0);
    histories.push({
      baseline: baseline.id,
      callback: name,
      pages: read.length,
      pagesMatched: matched.length,
      sample: new ResultReader(evidence.query).readOldValues(matched[0]).at(0) ?? null,
      fix: fix?.texts[0] ?? null,
      agreement: fix?.agreement ?? null,
      weakerEvidence: fix?.weakerBasis ?? null,
      reason: refusal?.reason ?? null,
      suggestion: refusal?.suggestion ?? null,
    });
  }
  return histories;
}

/** Gives an entry for each callback on whose pages the query has broken since the baseline. */
export async function readQueryHistory(
  spider: string,
  overrides: Readonly<Record<string, string>>,
  query: ScoredQuery,
  filter: HistoryFilter,
): Promise<QueryHistory[]> {
  try {
    return await SpiderContext.use(spider, { overrides }, (context) => trace(context, query, filter));
  } catch (error) {
    // A stored page may outlast its spider's file, or its baseline's pages.
    if (error instanceof WeirError) return [];
    throw error;
  }
}
