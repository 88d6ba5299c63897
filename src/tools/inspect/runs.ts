/** The runs of a store, with their status, their fill rates and what went wrong. */
import { breaksRun, type Stats } from '../../crawler/model/stats.js';
import { findBaseline, listBaselines, readRunStats, readVerdict, seriesKey } from '../../crawler/pipeline/baseline.js';
import type { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { maskArguments, maskStrings } from '../../util/masking.js';
import { count } from '../../util/printable.js';
import { shorten } from './cells.js';
import type { Incident, RunOverview, RunRow, RunStatus } from './views.js';

const LONGEST_MESSAGE = 2000;

function readStatus(store: Store, run: RunRecord): RunStatus {
  if (store.isRunning(run)) return 'running';
  if (run.finishedAt !== null) return readVerdict(store, run) ?? 'imported';
  if (run.verdict === 'failed') return 'failed';
  return run.stoppedAt !== null && run.kind === 'crawl' ? 'paused' : 'interrupted';
}

/** A run of format 1 kept no sentences, and nor does one that failed by its errors alone. */
function explainFailure(run: RunRecord, { failures, pages, items, errors }: Stats): string[] {
  const reasons = [
    ...failures
      .filter(breaksRun)
      .map((each) => `The spider's code failed on ${count(each.count, 'page')}: ${each.reason}`),
    ...(run.failedChecks ?? []),
  ];
  if (pages === 0)
    reasons.unshift(`No page reached a callback${failures.length > 0 ? `: ${failures[0].reason}` : '.'}`);
  if (reasons.length === 0) reasons.push(`It had ${count(items, 'item')} and ${count(errors, 'error')}.`);
  return reasons.map((reason) => shorten(reason, LONGEST_MESSAGE));
}

function createRowReader(store: Store): (run: RunRecord) => RunRow {
  const all = store.runs();
  const baselines = new Set(listBaselines(store).map(({ id }) => id));
  const series = new Map(all.map((run) => [seriesKey(run, all), run.id]));
  return (run) => {
    const { id, spider, replays, startedAt, stoppedAt, isAccepted = false } = run;
    const stats = readRunStats(store, run);
    const { pages, items, errors, fields } = stats;
    const status = readStatus(store, run);
    return {
      id,
      spider,
      replays,
      args: { ...maskArguments(run.args), ...Object.fromEntries(run.secretArgs.map((name) => [name, '***'])) },
      series: series.get(seriesKey(run, all)) ?? id,
      status,
      isBaseline: baselines.has(id),
      isAccepted,
      startedAt,
      stoppedAt,
      pages: run.imported === true ? store.historyOf(run).length : pages,
      items,
      errors,
      queued: store.historyOf(run).pending,
      fields: maskStrings(fields),
      reasons: status === 'failed' || isAccepted ? explainFailure(run, stats) : [],
    };
  };
}

/** The newest first. */
export function listRunRows(store: Store): RunRow[] {
  return store.runs().map(createRowReader(store));
}

function listIncidents({ failures, issues, notices }: Stats): Incident[] {
  return [
    ...failures.map(({ reason, count: amount, examples }) => ({ what: reason, count: amount, examples })),
    ...issues.map((each) => ({ what: `Invalid "${each.field}": ${each.message}`, count: each.count, examples: [] })),
    ...notices.map((each) => ({ what: `Pages ${each.label}`, count: each.count, examples: [each.host] })),
  ].map((incident) => ({
    what: shorten(incident.what, LONGEST_MESSAGE),
    count: incident.count,
    examples: incident.examples.map((example) => shorten(example, LONGEST_MESSAGE)),
  }));
}

export function readRunOverview(store: Store, run: RunRecord): RunOverview {
  const stats = readRunStats(store, run);
  const others = store.runs().filter(({ id, spider }) => spider === run.spider && id !== run.id);
  const earlier = others.filter(({ id }) => id < run.id);
  const asItWas = { runs: () => [run, ...earlier], historyOf: (each: RunRecord) => store.historyOf(each) };
  const counts = [
    ['requests sent', stats.requests],
    ['retries', stats.retries],
    ['pages reused', stats.reused],
    ['files downloaded', stats.files?.downloaded ?? 0],
    ['duplicate requests', stats.duplicateRequests],
    ['offsite links', stats.offsite],
    ['links too deep', stats.tooDeep],
    ['items dropped', stats.dropped],
    ['duplicate items', stats.duplicates],
    ['invalid items', stats.invalid],
  ] as const;
  return {
    ...createRowReader(store)(run),
    counts: counts.filter(([, amount]) => amount > 0),
    incidents: listIncidents(stats),
    previous: (findBaseline(asItWas, run) ?? earlier.at(0))?.id ?? null,
    others: others.map((each) => {
      const { id, startedAt, replays } = each;
      return { id, startedAt, replays, status: readStatus(store, each) };
    }),
  };
}
