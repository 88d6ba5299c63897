import type { Failure, FailureKind } from '../../document/request/request.js';
import { maskSecrets } from '../../util/masking.js';
import { hostOf } from '../../util/urls.js';
import { isFilled } from '../model/item-fields.js';
import type { InvalidItem, Notice, CallbackOutput } from '../model/queued-request.js';

/** Bounds on what is kept, since the summary is saved with each batch of commits. */
const MAX_EXAMPLES = 3;
const MAX_REASONS = 50;
const MAX_NOTICE_HOSTS = 50;
const MAX_FIELDS = 200;
const MAX_ISSUE_FIELDS = 20;
const MAX_EXAMPLE_LENGTH = 500;

export const OTHERS = 'others';

/** The others are pages left out on purpose, or never fetched. */
const ERROR_KINDS: ReadonlySet<FailureKind> = new Set(['callback', 'crash', 'download', 'status', 'uncertain']);

export interface FailureGroup {
  readonly kind: FailureKind;
  readonly reason: string;
  count: number;
  readonly examples: string[];
}

export interface NoticeGroup extends Omit<Notice, 'message'> {
  readonly host: string;
  count: number;
}

/** What a run has done so far, over all its resumes, as plain data. */
export interface Stats {
  /** Pages that reached a callback. */
  pages: number;
  items: number;
  errors: number;
  /** Requests sent, with retries and robots.txt. */
  requests: number;
  retries: number;
  /** Responses that came from an earlier crawl, unasked or unchanged. */
  reused: number;
  /** Links that were not followed, with repeats. */
  offsite: number;
  tooDeep: number;
  /** Requests that the run already had for the same callback. */
  duplicateRequests: number;
  /** Links into URL traps, and the first of them. */
  traps?: { count: number; readonly example: string };
  /** Redirects to a request that the run already had, and the first of them. */
  merged?: { count: number; readonly from: string; readonly to: string };
  /** Items left out: by a transform, for a key that the run had seen, and by the schema. */
  dropped: number;
  duplicates: number;
  invalid: number;
  /** Items that were kept because they lack the key that tells duplicates. */
  keyless: number;
  /** How many items are invalid in each field, with the first reason given. */
  readonly issues: { readonly field: string; readonly message: string; count: number }[];
  readonly failures: FailureGroup[];
  readonly notices: NoticeGroup[];
  /** How many items have a value in each field, in the order of first sight. */
  readonly fields: { readonly name: string; filled: number }[];
}

export function emptyStats(): Stats {
  const counts = { pages: 0, items: 0, errors: 0, requests: 0, retries: 0, reused: 0, offsite: 0, tooDeep: 0 };
  return {
    ...counts,
    duplicateRequests: 0,
    dropped: 0,
    duplicates: 0,
    invalid: 0,
    keyless: 0,
    issues: [],
    failures: [],
    notices: [],
    fields: [],
  };
}

/** No callback threw or killed the process, and a start page could be had. */
export function hasSucceeded(summary: Stats): boolean {
  return summary.pages > 0 && !hasBrokenCode(summary);
}

export function missingCountOf({ failures }: Stats): number {
  return failures.reduce((sum, { kind, count }) => sum + (kind === 'missing' ? count : 0), 0);
}

export function hasBrokenCode({ failures }: Stats): boolean {
  return failures.some(breaksRun);
}

export function breaksRun({ kind }: Pick<Failure, 'kind'>): boolean {
  return kind === 'callback' || kind === 'crash';
}

/** A callback's message names its page already. */
export function failureLine({ kind, url, message }: Failure): string {
  return kind === 'callback' ? message : `Gave up on ${url}: ${message}`;
}

function countFields({ fields }: Stats, item: string): void {
  Object.entries(JSON.parse(item) as object).forEach(([name, value], index) => {
    // Items mostly have their fields in one order.
    let field = fields.at(index)?.name === name ? fields[index] : fields.find((each) => each.name === name);
    if (field === undefined && fields.length < MAX_FIELDS) fields.push((field = { name, filled: 0 }));
    if (field !== undefined && isFilled(value)) field.filled++;
  });
}

export function countOutcome(summary: Stats, { isPage, items }: CallbackOutput): void {
  if (isPage === true) summary.pages++;
  summary.items += items.length;
  for (const item of items) countFields(summary, item);
}

export function countInvalid(summary: Stats, { issues }: InvalidItem): void {
  summary.invalid++;
  const counted = new Set<string>();
  for (const issue of issues) {
    const field = issue.field.replaceAll(/(?<=^|\.)\d+(?=\.|$)/g, '*').slice(0, MAX_EXAMPLE_LENGTH);
    if (counted.has(field)) continue;
    counted.add(field);
    const group = summary.issues.find((each) => each.field === field);
    if (group !== undefined) group.count++;
    else if (summary.issues.length < MAX_ISSUE_FIELDS)
      summary.issues.push({ field, message: issue.message.slice(0, MAX_EXAMPLE_LENGTH), count: 1 });
  }
}

function exampleOf(url: string): string {
  return maskSecrets(url).slice(0, MAX_EXAMPLE_LENGTH);
}

export function countDropped(summary: Stats, duplicates: number, traps: readonly string[]): void {
  summary.duplicateRequests += duplicates;
  if (traps.length > 0) (summary.traps ??= { count: 0, example: exampleOf(traps[0]) }).count += traps.length;
}

export function countMerge(summary: Stats, from: string, to: string): void {
  (summary.merged ??= { count: 0, from: exampleOf(from), to: exampleOf(to) }).count++;
}

/** Gives how many failures of this cause there now are. */
export function countFailure(summary: Stats, { kind, reason: own, url }: Failure): number {
  const { failures } = summary;
  const find = (reason: string): FailureGroup | undefined =>
    failures.find((each) => each.kind === kind && each.reason === reason);
  const reason = failures.length < MAX_REASONS || find(own) !== undefined ? own : OTHERS;
  let group = find(reason);
  if (group === undefined) failures.push((group = { kind, reason, count: 0, examples: [] }));
  if (group.examples.length < MAX_EXAMPLES) group.examples.push(exampleOf(url));
  if (ERROR_KINDS.has(kind)) summary.errors++;
  return ++group.count;
}

/** Gives how many notices of this kind the host now has. */
export function countNotice({ notices }: Stats, url: string, { label, command }: Notice): number {
  const find = (host: string): NoticeGroup | undefined =>
    notices.find((each) => each.label === label && each.host === host);
  const host = notices.length < MAX_NOTICE_HOSTS || find(hostOf(url)) !== undefined ? hostOf(url) : OTHERS;
  let group = find(host);
  if (group === undefined) notices.push((group = { label, command, host, count: 0 }));
  return ++group.count;
}
