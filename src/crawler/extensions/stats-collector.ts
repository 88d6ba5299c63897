/** Counts what a run does. A new metric is a field of `Stats`, and a listener in `collectStats`. */
import type { Failure } from '../../document/request/request.js';
import { maskSecrets } from '../../util/masking.js';
import { hostOf } from '../../util/urls.js';
import type { CallbackOutput, InvalidItem } from '../model/executor.js';
import { isFilled } from '../model/item-fields.js';
import type { JobState } from '../model/job-state.js';
import { type Notice, PARTIAL_PAGES } from '../model/response.js';
import type { Signals } from '../model/signals.js';
import { emptyStats, type FailureGroup, isLeftOut, type NoticeGroup, OTHERS, type Stats } from '../model/stats.js';
import { CounterSums } from './counters.js';

/** Bounds on what is kept, since the stats are saved with each batch of commits. */
const MAX_EXAMPLES = 3;
const MAX_REASONS = 50;
const MAX_NOTICE_HOSTS = 50;
const MAX_FIELDS = 200;
const MAX_ISSUE_FIELDS = 20;
const MAX_EXAMPLE_LENGTH = 500;

/** Gives the run's stats, which stay up to date. They are saved in the same transaction as what they count. */
export function collectStats(jobState: Pick<JobState, 'notes'>, signals: Signals): Readonly<Stats> {
  const saved = jobState.notes<Stats>('summary');
  const partialPages = jobState.notes<true>(PARTIAL_PAGES);
  // An older run lacks the newer counts.
  const stats = { ...emptyStats(), ...saved.get('') };
  const save = (): void => saved.set('', stats);
  const counters = new CounterSums(stats, (line) => signals.emit('note', line));

  signals.on('counted', (count, isRepeatable) => {
    counters.add(count, isRepeatable);
    save();
  });
  signals.on('requestSent', () => stats.requests++);
  signals.on('requestRetried', () => stats.retries++);
  signals.on('responseBlocked', () => stats.blocked++);
  signals.on('loginStarted', () => stats.logins++);
  signals.on('responseReused', () => stats.reused++);
  signals.on('fileKept', (how, bytes) => {
    const files = (stats.files ??= { downloaded: 0, bytes: 0, unchanged: 0 });
    files[how]++;
    if (how === 'downloaded') files.bytes += bytes;
    save();
  });
  signals.on('fileFailed', (failure) => {
    save();
    signals.emit('failure', failure, countFailure(stats, failure, true));
  });
  signals.on('requestsDropped', (reason, count) => {
    stats[reason] += count;
    save();
  });
  signals.on('trapsDropped', (urls) => {
    (stats.traps ??= { count: 0, example: toExample(urls[0]) }).count += urls.length;
    save();
  });
  signals.on('redirectMerged', (from, to) => {
    (stats.merged ??= { count: 0, from: toExample(from), to: toExample(to) }).count++;
    save();
  });
  signals.on('committing', ({ request: { url }, fingerprint }, output) => {
    save();
    countOutput(stats, output);
    stats.droppedRequests += output.droppedRequests ?? 0;
    stats.duplicateRequests += output.knownLinks ?? 0;
    output.counts?.forEach((count) => counters.add(count));
    for (const failure of [output.failure, output.thrown])
      if (failure !== undefined) signals.emit('failure', failure, countFailure(stats, failure));
    for (const notice of output.notices ?? []) {
      if (notice.isPartial === true) partialPages.set(fingerprint, true);
      signals.emit('notice', url, notice, countNotice(stats, url, notice));
    }
  });
  signals.on('engineStopped', save);
  return stats;
}

function countFields({ fields }: Stats, json: string): void {
  const item = JSON.parse(json) as Record<string, unknown>;
  let index = 0;
  for (const name of Object.keys(item)) {
    // Items mostly have their fields in one order.
    let field = fields.at(index++);
    if (field?.name !== name) field = fields.find((each) => each.name === name);
    if (field === undefined && fields.length < MAX_FIELDS) fields.push((field = { name, filled: 0 }));
    if (field !== undefined && isFilled(item[name])) field.filled++;
  }
}

function countOutput(stats: Stats, { isPage, items, uniqueKeys, invalid = [], dropped = 0 }: CallbackOutput): void {
  if (isPage === true) stats.pages++;
  stats.items += items.length;
  stats.dropped += dropped;
  for (const item of items) countFields(stats, item);
  for (const item of invalid) countInvalid(stats, item);
  if (uniqueKeys === undefined) return;
  stats.duplicates += uniqueKeys.length - items.length;
  for (const key of uniqueKeys) if (key === null) stats.keyless++;
}

function countInvalid(stats: Stats, { issues }: InvalidItem): void {
  stats.invalid++;
  const counted = new Set<string>();
  for (const issue of issues) {
    const field = issue.field.replaceAll(/(?<=^|\.)\d+(?=\.|$)/g, '*').slice(0, MAX_EXAMPLE_LENGTH);
    if (counted.has(field)) continue;
    counted.add(field);
    const group = stats.issues.find((each) => each.field === field);
    if (group !== undefined) group.count++;
    else if (stats.issues.length < MAX_ISSUE_FIELDS)
      stats.issues.push({ field, message: issue.message.slice(0, MAX_EXAMPLE_LENGTH), count: 1 });
  }
}

function toExample(url: string): string {
  return maskSecrets(url).slice(0, MAX_EXAMPLE_LENGTH);
}

/** Gives how many failures of this cause there now are. */
function countFailure(stats: Stats, { kind, reason: own, url, status }: Failure, isFile?: true): number {
  const { failures } = stats;
  const find = (reason: string): FailureGroup | undefined =>
    failures.find((each) => each.kind === kind && each.reason === reason && each.isFile === isFile);
  const reason = failures.length < MAX_REASONS || find(own) !== undefined ? own : OTHERS;
  let group = find(reason);
  if (group === undefined) failures.push((group = { kind, reason, ...(isFile && { isFile }), count: 0, examples: [] }));
  if (group.examples.length < MAX_EXAMPLES) group.examples.push(toExample(url));
  if (!isLeftOut({ kind, status })) stats.errors++;
  return ++group.count;
}

/** Gives how many notices of this kind the host now has. */
function countNotice({ notices }: Stats, url: string, { label, command }: Notice): number {
  const find = (host: string): NoticeGroup | undefined =>
    notices.find((each) => each.label === label && each.host === host);
  const host = notices.length < MAX_NOTICE_HOSTS || find(hostOf(url)) !== undefined ? hostOf(url) : OTHERS;
  let group = find(host);
  if (group === undefined) notices.push((group = { label, command, host, count: 0 }));
  return ++group.count;
}
