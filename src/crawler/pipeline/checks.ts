/** What a run that has come to its end must meet: the checks that its spider declares, and the built-in ones. */
import { isGone } from '../../document/request/statuses.js';
import { maskSecrets } from '../../util/masking.js';
import { count, formatCount } from '../../util/printable.js';
import { countMissing } from '../model/stats.js';
import { type Checks, type Thresholds, thresholdsOf } from '../spider/checks.js';
import type { Spider } from '../spider/spider.js';
import { causeOfFewItems, causeOfLostField, causeOfProblem, commonest } from './causes.js';
import { type CheckedRun, countFilled, estimateFill } from './field-fill.js';
import { type FetchProblem, gavePage, redirectTo, RequestResults } from './request-results.js';
import { UnfetchedPages } from './unfetched-pages.js';

/** A field is expected if this share of the baseline's items had it. */
const USUAL_FILL = 0.9;
/** How far a sample's share may be from the true one. */
const SAMPLE_ERROR = 0.3;
/** One or two delisted or merged pages are an ordinary day, however small the crawl. */
const FEW = 2;

export interface CheckContext {
  readonly spider: Spider;
  readonly baseline: CheckedRun | undefined;
  /** For a reparse, whether its crawl should have every page that it asks for. */
  readonly needsAllPages: boolean;
}

/** A failed check, and what most likely made it fail. */
type Finding = readonly [sentence: string, cause: string];

function percent(share: number): string {
  return `${Math.round(share * 1000) / 10}%`;
}

function checkDeclared({ minItems = 0, minFill = {}, maxInvalid }: Checks, checked: CheckedRun): string[] {
  const { items, invalid, duplicates } = checked.summary;
  const failed: string[] = [];
  if (items < minItems) failed.push(`minItems is ${formatCount(minItems)}, and the run got ${formatCount(items)}.`);
  const counts = countFilled(checked, Object.keys(minFill));
  Object.entries(minFill).forEach(([field, least], at) => {
    if (counts[at] / Math.max(items, 1) < least)
      failed.push(
        `minFill of "${field}" is ${least}, and ${formatCount(counts[at])} of ${formatCount(items)} items have it.`,
      );
  });
  const validated = items + duplicates + invalid;
  if (maxInvalid === undefined) {
    if (invalid > 0 && items === 0) failed.push('The schema refused every item.');
  } else if (invalid / validated > maxInvalid) {
    failed.push(
      `maxInvalid is ${maxInvalid}, and ${formatCount(invalid)} of ${formatCount(validated)} items are invalid.`,
    );
  }
  return failed;
}

/** A run in which each request gave a page has nothing to tell, and is not read. */
function readResults({ summary, history }: CheckedRun): RequestResults | undefined {
  return history.length === summary.pages ? undefined : new RequestResults(history);
}

/** Failures for `maxFailures`. A spider with an `onError` is taken to expect pages that are gone. */
function unexpected({ failures }: RequestResults, spider: Spider): Map<FetchProblem, number> {
  const gone = [...failures].reduce((sum, [problem, amount]) => sum + (isGone(problem) ? amount : 0), 0);
  return new Map([...failures].filter(([problem]) => !isGone(problem) || (gone > FEW && spider.onError === undefined)));
}

function total(counts: ReadonlyMap<unknown, number>): number {
  return [...counts.values()].reduce((sum, amount) => sum + amount, 0);
}

function checkFailures(results: RequestResults | undefined, most: number, spider: Spider): Finding | undefined {
  const failures = results && unexpected(results, spider);
  if (results === undefined || failures === undefined || total(failures) <= results.requests * most) return undefined;
  return [
    `${formatCount(total(failures))} of ${count(results.requests, 'request')} failed (maxFailures is ${most}).`,
    causeOfProblem(commonest(failures)),
  ];
}

function checkRedirects(results: RequestResults | undefined, most: number): Finding | undefined {
  if (results?.commonTarget === undefined) return undefined;
  const { url, count: sent } = results.commonTarget;
  if (sent <= FEW || sent <= results.requests * most) return undefined;
  return [
    `${formatCount(sent)} of ${count(results.requests, 'request')} were redirected to one page (maxSameRedirect is ${most}).`,
    causeOfProblem(redirectTo(url)),
  ];
}

/** How many of the baseline's pages the run could not fetch, for each cause. */
function countLostPages(
  checked: CheckedRun,
  baseline: CheckedRun,
  results?: RequestResults,
): Map<FetchProblem, number> {
  const lost = new Map<FetchProblem, number>();
  if (results?.hasProblems !== true) return lost;
  const unfetched = new UnfetchedPages(baseline.history, checked.history, true, { results });
  for (const request of baseline.history.requests()) {
    const problem = gavePage(request) ? unfetched.findProblem(request.position) : undefined;
    if (problem !== undefined) lost.set(problem, (lost.get(problem) ?? 0) + 1);
  }
  return lost;
}

/** A field that `minFill` names is held to that alone, and one of `diffIgnore` to nothing. */
function checkFields(checked: CheckedRun, baseline: CheckedRun, least: number, { minFill = {} }: Checks): Finding[] {
  const [{ items }, { items: itemsBefore }] = [checked.summary, baseline.summary];
  if (items === 0 || least === 0) return [];
  const [before, now] = [estimateFill(baseline), estimateFill(checked)];
  const suspects = [...before].flatMap(([field, share]) => {
    const hasDropped = share >= USUAL_FILL - SAMPLE_ERROR && (now.get(field) ?? 0) < least + SAMPLE_ERROR;
    const isIgnored = checked.run.diffIgnore?.some((name) => `${field}.`.startsWith(`${name}.`)) === true;
    return hasDropped && !isIgnored && !Object.hasOwn(minFill, field) ? field : [];
  });
  const [had, have] = [countFilled(baseline, suspects), countFilled(checked, suspects)];
  const lost = suspects.filter((_, at) => had[at] / itemsBefore >= USUAL_FILL && have[at] / items < least);
  return suspects.flatMap((field, at): Finding[] => {
    if (!lost.includes(field) || lost.some((outer) => field.startsWith(`${outer}.`))) return [];
    const sentence =
      `"${field}" is in ${formatCount(have[at])} of ${count(items, 'item')}, and was in ${percent(had[at] / itemsBefore)} ` +
      `of those of the baseline, run ${baseline.run.id} (minBaselineFill is ${least}).`;
    return [[sentence, causeOfLostField(field, checked, baseline)]];
  });
}

function* checkBaseline(
  checked: CheckedRun,
  baseline: CheckedRun,
  results: RequestResults | undefined,
  { minBaselineItems, minBaselineFill, maxBaselineFailures }: Thresholds,
  declared: Checks,
): Iterable<Finding> {
  const [{ items }, before, { id, replays }] = [checked.summary, baseline.summary, baseline.run];
  const lost = countLostPages(checked, baseline, results);
  if (total(lost) > before.pages * maxBaselineFailures)
    yield [
      `${formatCount(total(lost))} of the ${count(before.pages, 'page')} of the baseline, run ${id}, could not be fetched ` +
        `(maxBaselineFailures is ${maxBaselineFailures}).`,
      causeOfProblem(commonest(lost)),
    ];
  if (items < before.items * minBaselineItems)
    yield [
      `The run got ${count(items, 'item')}, and the baseline, run ${id}, got ${formatCount(before.items)} ` +
        `(minBaselineItems is ${minBaselineItems}).`,
      causeOfFewItems(checked, baseline, total(lost) > before.pages / 10 ? commonest(lost) : undefined, results),
    ];
  // Over the baseline's own pages only the code can empty a field, and the reparse's diff shows that it did.
  if (checked.run.replays !== (replays ?? id)) yield* checkFields(checked, baseline, minBaselineFill, declared);
}

function* checkBuiltIn(checked: CheckedRun, context: CheckContext, declared: Checks): Iterable<Finding> {
  const { spider, baseline, needsAllPages } = context;
  const thresholds = thresholdsOf(spider.checks);
  const missing = countMissing(checked.summary);
  const files = countMissing({ failures: checked.summary.failures.filter(({ isFile }) => isFile) });
  const needed = [
    ...(missing > files ? [count(missing - files, 'page')] : []),
    ...(files > 0 ? [count(files, 'file')] : []),
  ];
  if (needsAllPages && missing > thresholds.maxMissing)
    yield [
      `The reparse needs ${needed.join(' and ')} that crawl ${checked.run.replays} has not stored ` +
        `(maxMissing is ${thresholds.maxMissing}).`,
      causeOfProblem({ kind: 'missing', url: '', reason: '' }),
    ];
  // A run with no page at all has failed already, and its summary says why.
  if (checked.summary.pages === 0) return;
  const results = readResults(checked);
  for (const check of [
    (each: RequestResults | undefined) => checkFailures(each, thresholds.maxFailures, spider),
    (each: RequestResults | undefined) => checkRedirects(each, thresholds.maxSameRedirect),
  ]) {
    const finding = check(results);
    // What the user has accepted in the baseline is usual for this site.
    if (finding !== undefined && (baseline === undefined || !check(readResults(baseline)))) yield finding;
  }
  if (baseline !== undefined) yield* checkBaseline(checked, baseline, results, thresholds, declared);
}

/** A message for each check that a run fails. Each likely cause is named once. */
export function findFailedChecks(checked: CheckedRun, context: CheckContext): string[] {
  const { checks } = context.spider;
  const declared = typeof checks === 'object' ? checks : {};
  const findings = checks === false ? [] : [...checkBuiltIn(checked, context, declared)];
  return [
    ...checkDeclared(declared, checked),
    ...findings.map(([sentence, cause], at) =>
      findings.findIndex((each) => each[1] === cause) < at ? sentence : `${sentence} ${maskSecrets(cause)}`,
    ),
  ];
}
