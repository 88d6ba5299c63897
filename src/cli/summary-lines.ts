import type { Result } from '../crawler/engine/job.js';
import { keptFileLine, shortPath } from '../crawler/feeds/replace.js';
import type { Stats } from '../crawler/model/stats.js';
import type { FailureKind } from '../document/request/request.js';
import { count, duration, formatCount, percentOf, visible } from '../util/printable.js';
import { shellWord } from './terminal.js';

export interface CommandContext {
  /** As it was typed: a name or a file. */
  readonly spider: string;
  readonly hasOutputs: boolean;
  /** Those given with `-s` that say where the store is. */
  readonly storeSettings?: readonly string[];
  /** As `--project` gave it. */
  readonly project?: string;
  /** The spider's own name. */
  readonly name?: string;
  readonly isOneOfSeveral?: boolean;
}

const HOSTS_SHOWN = 5;
const ISSUES_SHOWN = 5;
const COUNTERS_SHOWN = 50;

/** Each completes "3 pages ...". */
const FAILURE_LABELS: Readonly<Record<FailureKind, string>> = {
  callback: 'whose callback threw',
  crash: 'given up after crashes',
  download: 'that could not be downloaded',
  status: 'with an error status',
  uncertain: 'of unknown fate',
  robots: 'blocked by robots.txt',
  blocked: 'blocked',
  missing: 'missing',
  skipped: 'skipped',
};

function failureLines({ failures }: Stats): string[] {
  return Object.entries(FAILURE_LABELS).flatMap(([kind, label]) =>
    failures
      .filter((group) => group.kind === kind)
      .toSorted((a, b) => b.count - a.count)
      .flatMap(({ reason, isFile, count: amount, examples }) => [
        `  ${count(amount, isFile === true ? 'file' : 'page')} ${label}: ${reason}`,
        ...examples.map((url) => `    ${url}`),
        ...(amount > examples.length ? [`    and ${formatCount(amount - examples.length)} more`] : []),
      ]),
  );
}

function countLines(summary: Stats): string[] {
  const { retries, reused, duplicateRequests, offsite, tooDeep, traps, dropped, duplicates, keyless } = summary;
  const trapped = traps?.count ?? 0;
  const { downloaded = 0, bytes = 0, unchanged = 0 } = summary.files ?? {};
  const lines: [number, string][] = [
    [downloaded, `${count(downloaded, 'file')} downloaded, of ${count(bytes, 'byte')}`],
    [unchanged, `${count(unchanged, 'file')} kept from an earlier crawl`],
    [retries, `${count(retries, 'request')} tried again`],
    [summary.blocked, `${count(summary.blocked, 'response')} blocked by the site`],
    [summary.logins, count(summary.logins, 'login')],
    [summary.droppedRequests, `${count(summary.droppedRequests, 'request')} dropped by onRequest`],
    [reused, `${count(reused, 'page')} taken from an earlier crawl`],
    [duplicateRequests, `${count(duplicateRequests, 'duplicate request')} dropped`],
    [offsite, `${count(offsite, 'link')} outside allowedDomains, not followed`],
    [tooDeep, `${count(tooDeep, 'link')} past maxDepth, not followed`],
    [trapped, `${count(trapped, 'link')} into a URL trap, not followed, such as ${traps?.example}`],
    [dropped, `${count(dropped, 'item')} dropped by a transform`],
    [duplicates, `${count(duplicates, 'duplicate item')} left out`],
    [keyless, `${count(keyless, 'item')} with no value for "unique", kept`],
  ];
  return lines.filter(([amount]) => amount > 0).map(([, line]) => `  ${line}`);
}

function mergeLines({ merged }: Stats): string[] {
  if (merged === undefined) return [];
  const { count: amount, from, to } = merged;
  return [`  ${count(amount, 'page')} redirected to one that the run already had, such as ${from} to ${to}`];
}

function invalidLines({ summary, invalidFile }: Result): string[] {
  if (invalidFile === undefined) return [];
  const issues = summary.issues.toSorted((a, b) => b.count - a.count).slice(0, ISSUES_SHOWN);
  return [
    `  ${count(summary.invalid, 'invalid item')}, kept in ${shortPath(invalidFile)}`,
    ...issues.map((each) => `    ${each.field || 'the whole item'} (${formatCount(each.count)}): ${each.message}`),
  ];
}

function noticeLines({ notices }: Stats, spider: string): string[] {
  const lines = [...new Set(notices.map(({ label }) => label))].map((label) => {
    const groups = notices.filter((group) => group.label === label).toSorted((a, b) => b.count - a.count);
    const total = groups.reduce((sum, group) => sum + group.count, 0);
    const hosts = groups.slice(0, HOSTS_SHOWN).map((group) => `${group.host} (${formatCount(group.count)})`);
    return `  ${count(total, 'page')} ${label}: ${hosts.join(', ')}${groups.length > HOSTS_SHOWN ? ', ...' : ''}`;
  });
  const commands = new Set(
    notices.flatMap(({ command }) => command?.replace('<spider>', () => shellWord(spider)) ?? []),
  );
  return [...lines, ...Array.from(commands, (command) => `  To see more: ${command}`)];
}

function fieldLines({ fields, items }: Stats): string[] {
  if (fields.length === 0) return [];
  const width = Math.max(...fields.map(({ name }) => name.length));
  const line = ({ name, filled }: Stats['fields'][number]): string =>
    `  ${name.padEnd(width)}  ${percentOf(filled, items).padStart(5)}  ${formatCount(filled)} of ${formatCount(items)}`;
  return ['Fields filled:', ...fields.map(line)];
}

function counterLines({ counters = [] }: Stats): string[] {
  const shown = counters.slice(0, COUNTERS_SHOWN).map(({ name, value }) => ({ name: visible(name), value }));
  const width = Math.max(...shown.map(({ name }) => name.length));
  const rest = counters.length - shown.length;
  return [
    ...(shown.length === 0 ? [] : ['Counters:']),
    ...shown.map(({ name, value }) => `  ${name.padEnd(width)}  ${value.toLocaleString('en')}`),
    ...(rest === 0 ? [] : [`  and ${rest} more, which --json prints`]),
  ];
}

export function changeLines({ changes, run, summary }: Result): string[] {
  if (changes === undefined) return [];
  if (changes === 'held') return ['No changes were delivered. The next good run has them all.'];
  const { baseline, unfetched, keyless, repeatedKeys } = changes;
  const counts = (['added', 'changed', 'gone'] as const).map((kind) => `${formatCount(changes[kind])} ${kind}`);
  const remarks: [number, string][] = [
    [
      unfetched,
      `${count(unfetched, 'item')} kept as last seen, whose page could not be fetched${summary.invalid === 0 ? '' : ', or which the schema refused'}`,
    ],
    [
      keyless,
      `${count(keyless, 'item')} with no ${JSON.stringify(run.key)}, in which a change shows as one gone and one added`,
    ],
    [repeatedKeys, `${count(repeatedKeys, 'value')} of ${JSON.stringify(run.key)} in more than one item`],
  ];
  return [
    `Changes ${baseline === null ? 'with no baseline' : `since run ${baseline}`}: ${counts.join(', ')}.`,
    ...remarks.flatMap(([amount, line]) => (amount === 0 ? [] : `  ${line}`)),
  ];
}

/** The spider and `more`, then the flags that lead a suggested command to the same project and store. */
function argumentsFor({ spider, storeSettings = [], project }: CommandContext, ...more: readonly string[]): string {
  const flags = storeSettings.flatMap((setting) => ['-s', setting]);
  return [spider, ...more, ...flags, ...(project === undefined ? [] : ['--project', project])].map(shellWord).join(' ');
}

function endingLines({ run, summary, queued, stoppedBy }: Result, command: CommandContext): string[] {
  if (stoppedBy === undefined) {
    if (summary.pages === 0)
      return [
        summary.failures.length === 0
          ? 'No start page could be had: the spider gave no start request that led to one.'
          : 'No start page could be had.',
      ];
    return command.hasOutputs || summary.items === 0 || run.verdict === 'failed'
      ? []
      : [`To write the items to a file: weir reparse ${argumentsFor(command)} -O items.jsonl`];
  }
  if (run.kind === 'reparse') return stoppedBy === 'unwanted' ? [] : ['Interrupted. The outputs are as they were.'];
  const cause =
    { interrupted: 'Interrupted', unwanted: 'The output was closed' }[stoppedBy as string] ?? `Stopped at ${stoppedBy}`;
  return [
    `${cause}, with ${count(queued, 'request')} queued. Run the same command to resume, or add --fresh to start over.`,
  ];
}

/** `null` unless the run came to its end and failed. One that got no page has nothing to accept. */
export function acceptCommandFor({ run, summary }: Result, command: CommandContext): string | null {
  if (run.unpublished === undefined || summary.pages + summary.items === 0) return null;
  return `weir accept ${argumentsFor(command, String(run.id))}`;
}

/** `weir repair` needs pages on both days. */
function repairLines({ run, summary, baseline }: Result, command: CommandContext): string[] {
  if (run.kind !== 'crawl' || baseline === undefined || summary.pages === 0) return [];
  const args = Object.entries(run.args).flatMap(([name, value]) => ['-a', `${name}=${value}`]);
  return [`If the site has been redesigned, mend the selectors: weir repair ${argumentsFor(command, ...args)}`];
}

function unpublishedLines(result: Result, command: CommandContext): string[] {
  const accept = acceptCommandFor(result, command);
  return [
    ...result.keptFiles.map(keptFileLine),
    ...result.heldSinks.map((name) => `The sink "${name}" waits for a good run, and was not given this one's items.`),
    ...(accept === null ? [] : [`If the run is right, publish it and make it the baseline: ${accept}`]),
  ];
}

export function summaryLines(result: Result, seconds: number, command: CommandContext): string[] {
  const { summary, run, isResumed } = result;
  const totals = `${count(summary.pages, 'page')} and got ${count(summary.items, 'item')}`;
  const time = isResumed ? `in all, with ${seconds.toFixed(1)} s since the resume` : `in ${seconds.toFixed(1)} s`;
  return [
    `${run.kind === 'crawl' ? 'Crawled' : 'Re-parsed'} ${totals} ${time}.`,
    ...(isResumed ? [`  Its first page is ${duration((Date.now() - run.startedAt) / 1000)} old.`] : []),
    ...failureLines(summary),
    ...countLines(summary),
    ...mergeLines(summary),
    ...invalidLines(result),
    ...noticeLines(summary, command.spider),
    ...fieldLines(summary),
    ...counterLines(summary),
    ...endingLines(result, command),
    ...result.failedChecks.map((sentence) => `Check failed: ${sentence}`),
    ...changeLines(result),
    ...repairLines(result, command),
    ...unpublishedLines(result, command),
  ];
}
