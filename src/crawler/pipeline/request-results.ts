/** How a run's requests ended, each after all its redirects. It reads the run once, and keeps two bytes for each request. */
import type { Failure } from '../../document/request/request.js';
import { isGone } from '../../document/request/statuses.js';
import { onlyLooked } from '../model/dedupe-key.js';
import { isLeftOut } from '../model/stats.js';
import type { CommittedRequest, RunHistory } from '../storage/history.js';
import type { DoneRequest } from '../storage/tables.js';

/** Why a page could not be had, with an example. A `redirect` leads to `url` in place of the page. */
export type FetchProblem = Pick<Failure, 'url' | 'reason' | 'status'> & { readonly kind: Failure['kind'] | 'redirect' };

/** A redirect; one that led on to another; one that led to a page which no other request had brought in. */
const [REDIRECTS, CONTINUES, LANDS] = [1, 2, 4];
/** So that a problem's number fits in a byte. Any further one counts as the last. */
const MAX_PROBLEMS = 250;
const MAX_TARGETS = 1000;
/** Hosts and paths of the pages that stand in a crawler's way. */
const WALL = /[/.](?:log[-_]?[io]n|sign[-_]?in|sso|consent|captcha|challenge|blocked|maintenance)(?:[/.]|$)/i;

export function gavePage(request: DoneRequest | undefined): request is DoneRequest {
  if (request === undefined) return false;
  return (request.failure ?? request.redirects) === undefined && request.hadNoResponse !== true && !onlyLooked(request);
}

function isWall({ hostname, pathname }: URL): boolean {
  return WALL.test(`/${hostname.split('.', 1)[0]}${pathname}`);
}

/** Where a request ended, if others may have ended there too. A wall's query differs for each, and is left out. */
function sharedTarget(from: URL, to: URL, isOwnPage: boolean): string | undefined {
  const isElsewhere = from.pathname !== to.pathname && from.pathname !== '/';
  const hasWayBack = isElsewhere && [...to.searchParams.values()].some((way) => way.includes(from.pathname));
  if (hasWayBack || (isWall(to) && !isWall(from))) return to.origin + to.pathname;
  // A move to https or to another host name.
  if (from.pathname + from.search === to.pathname + to.search) return undefined;
  return isOwnPage ? undefined : to.origin + to.pathname + to.search;
}

export function redirectTo(url: string): FetchProblem {
  return { kind: 'redirect', url, reason: `redirect to ${url}` };
}

/** Misra and Gries's count, in bounded memory. It keeps every value that is frequent, and may count it too low. */
function countFrequent(counts: Map<string, number>, value: string): void {
  counts.set(value, (counts.get(value) ?? 0) + 1);
  if (counts.size <= MAX_TARGETS) return;
  for (const [each, count] of counts)
    if (count === 1) counts.delete(each);
    else counts.set(each, count - 1);
}

export class RequestResults {
  /** A request and its redirects count as one. */
  requests: number = 0;
  /** The requests that gave no page, but for those left out on purpose and those that `onError` made an item of. */
  readonly failures: Map<FetchProblem, number> = new Map();
  /** The page that the most requests were sent to in place of their own. */
  commonTarget: { readonly url: string; readonly count: number } | undefined;
  hasProblems: boolean = false;
  private readonly problems: FetchProblem[] = [];
  private readonly flags: Uint8Array;
  private readonly problemNumbers: Uint8Array;

  /** `history` must not grow. */
  constructor(private readonly history: RunHistory) {
    this.flags = new Uint8Array(history.length);
    this.problemNumbers = new Uint8Array(history.length);
    for (const request of history.requests()) this.add(request);
    const candidates = new Map<string, number>();
    for (const { position, from, to, target, isShared } of this.chainEnds()) {
      if (isWall(to) && !isWall(from)) this.mark(position, redirectTo(target));
      if (isShared) countFrequent(candidates, target);
    }
    const [[url, shared] = ['', 0]] = [...candidates].toSorted((a, b) => b[1] - a[1]);
    if (shared < 2) return;
    let count = 0;
    for (const { target } of this.chainEnds()) count += Number(target === url);
    this.commonTarget = { url, count };
    if (count <= this.requests / 2) return;
    for (const { position, target } of this.chainEnds()) if (target === url) this.mark(position, redirectTo(url));
  }

  /** Why the request at a position led to no page of its own. A page that the site says is gone is no problem. */
  findProblem(position: number): FetchProblem | undefined {
    return this.problemNumbers[position] === 0 ? undefined : this.problems[this.problemNumbers[position] - 1];
  }

  private isRedirect(position: number | undefined): position is number {
    return position !== undefined && (this.flags[position] & REDIRECTS) !== 0;
  }

  private add({ position, parent, isHop, redirects, dedupeKey, failure, hadNoResponse }: CommittedRequest): void {
    if (redirects === true) this.flags[position] = REDIRECTS;
    if (!this.isRedirect(parent)) this.requests += Number(isHop !== true);
    else if (redirects === true || failure !== undefined) this.flags[parent] |= CONTINUES;
    else if (dedupeKey === undefined && hadNoResponse !== true) this.flags[parent] |= LANDS;
    if (failure === undefined || failure.kind === 'skipped') return;
    const problem = isGone(failure) ? this.known(failure) : this.mark(position, failure);
    if ((!isLeftOut(failure) || this.isSentToWall(failure)) && this.history.itemsAt(position) === undefined)
      this.failures.set(problem, (this.failures.get(problem) ?? 0) + 1);
  }

  /** A login on another site is not followed, and so has no request. */
  private isSentToWall({ message }: Failure): boolean {
    const target = /^it redirects to (\S+), outside/.exec(message)?.[1];
    return target !== undefined && URL.canParse(target) && isWall(new URL(target));
  }

  private known({ kind, url, reason, status }: FetchProblem): FetchProblem {
    const { problems } = this;
    const found = problems.find((each) => each.kind === kind && each.reason === reason);
    if (found === undefined && problems.length < MAX_PROBLEMS) problems.push({ kind, url, reason, status });
    return found ?? problems[problems.length - 1];
  }

  /** The problem holds for each redirect that led to it too. */
  private mark(position: number, given: FetchProblem): FetchProblem {
    const problem = this.known(given);
    const number = this.problems.indexOf(problem) + 1;
    this.hasProblems = true;
    this.problemNumbers[position] = number;
    for (
      let at = this.history.requestAt(position)?.parent;
      this.isRedirect(at);
      at = this.history.requestAt(at)?.parent
    )
      this.problemNumbers[at] = number;
    return problem;
  }

  /** The last redirect of each request that may share its target with others. */
  private *chainEnds(): Iterable<{ position: number; from: URL; to: URL; target: string; isShared: boolean }> {
    for (let position = 0; position < this.flags.length; position++) {
      const flags = this.flags[position];
      const last = (flags & (REDIRECTS | CONTINUES)) === REDIRECTS ? this.history.requestAt(position) : undefined;
      if (last?.redirectsTo === undefined) continue;
      let first: DoneRequest | undefined = last;
      while (this.isRedirect(first?.parent)) first = this.history.requestAt(first.parent);
      const [from, to] = [new URL((first ?? last).url), new URL(last.redirectsTo)];
      const shared = sharedTarget(from, to, (flags & LANDS) !== 0);
      const target = shared ?? sharedTarget(from, to, false);
      if (target !== undefined) yield { position, from, to, target, isShared: shared !== undefined };
    }
  }
}
