import type { RunHistory } from '../storage/history.js';
import type { DoneRequest } from '../storage/tables.js';
import { type FetchProblem, RequestResults } from './request-results.js';

const [UNKNOWN, FETCHED] = [0, 1];
const MAX_NEW_FAILURES = 100_000;

const NOT_REACHED: FetchProblem = { kind: 'missing', url: '', reason: 'not yet crawled' };
const THROWN: FetchProblem = { kind: 'callback', url: '', reason: 'its callback threw' };

export type KnownRequests = Pick<RunHistory, 'length' | 'requestAt' | 'counterpartOf'>;

export interface UnfetchedOptions {
  /** The other run's, if they have been read already. */
  readonly results?: RequestResults;
  /** A page whose callback threw gave none of its items and links, and counts as not fetched. */
  readonly countsThrown?: boolean;
  /** Whether a page that the other run fetched counts as not fetched all the same. */
  readonly isInDoubt?: (position: number) => boolean;
}

/**
 * Tells which of one run's pages another run could not fetch: the request failed, or was sent to a login, or still
 * waits, or the same befell a page that leads to it. A 404, a 410 and a page that nothing links to any more are not
 * among them: those are gone. It keeps a byte for each request, and reads the runs only when it is first asked.
 */
export class UnfetchedPages {
  private readonly answers: (FetchProblem | undefined)[] = [undefined, undefined];
  private readonly answerNumbers: Uint8Array;
  /** By path, the problems of the requests that only the other run made. */
  private newFailures: Map<string, FetchProblem[]> | undefined;
  private scanned: RequestResults | undefined;

  /** Neither history may grow: take a `snapshot()` of a run that may be going on. */
  constructor(
    private readonly known: KnownRequests,
    private readonly other: RunHistory,
    private readonly isOtherFinished: boolean,
    private readonly options: UnfetchedOptions = {},
  ) {
    this.answerNumbers = new Uint8Array(known.length);
    this.scanned = options.results;
  }

  /** Takes a request's position in the known run. Gives nothing if the other run fetched its page, or found it gone. */
  findProblem(position: number): FetchProblem | undefined {
    const passed: number[] = [];
    let number = UNKNOWN;
    for (let at: number | undefined = position; number === UNKNOWN;) {
      if (at === undefined) number = this.numberAnswer(this.isOtherFinished ? undefined : NOT_REACHED);
      else if ((number = this.answerNumbers[at]) === UNKNOWN) {
        passed.push(at);
        const request: DoneRequest | undefined = this.known.requestAt(at);
        const counterpart = request && this.other.counterpartOf(request);
        const problem =
          counterpart === undefined ? request && this.takeNewFailure(request) : this.readProblem(counterpart);
        if (counterpart !== undefined || problem !== undefined) number = this.numberAnswer(problem);
        // A run that goes on may yet find any page.
        at = this.isOtherFinished ? request?.parent : undefined;
      }
    }
    for (const at of passed) this.answerNumbers[at] = number;
    return this.answers[number];
  }

  private get results(): RequestResults {
    return (this.scanned ??= new RequestResults(this.other));
  }

  private findNewFailures(): Map<string, FetchProblem[]> {
    const byPath = new Map<string, FetchProblem[]>();
    const { length } = this.other;
    for (let position = 0, kept = 0; position < length && kept < MAX_NEW_FAILURES; position++) {
      const problem = this.results.findProblem(position);
      const request = problem && this.other.requestAt(position);
      if (problem === undefined || request === undefined || this.known.counterpartOf(request) !== undefined) continue;
      const { pathname } = new URL(request.url);
      if (byPath.get(pathname)?.push(problem) === undefined) byPath.set(pathname, [problem]);
      kept++;
    }
    return byPath;
  }

  /** A token in the query or the body makes a new request of the same page. Each that failed stands for one page. */
  private takeNewFailure({ url }: DoneRequest): FetchProblem | undefined {
    this.newFailures ??= this.findNewFailures();
    return this.newFailures.size === 0 ? undefined : this.newFailures.get(new URL(url).pathname)?.pop();
  }

  private readProblem(counterpart: number): FetchProblem | undefined {
    const thrown = this.options.countsThrown === true ? this.other.requestAt(counterpart)?.thrown : undefined;
    const problem = this.results.findProblem(counterpart) ?? (thrown && THROWN);
    const mayGoOn = !this.isOtherFinished && this.other.requestAt(counterpart)?.redirects === true;
    return problem ?? (mayGoOn || this.options.isInDoubt?.(counterpart) === true ? NOT_REACHED : undefined);
  }

  private numberAnswer(problem: FetchProblem | undefined): number {
    if (problem === undefined) return FETCHED;
    const number = this.answers.indexOf(problem);
    return number === -1 ? this.answers.push(problem) - 1 : number;
  }
}
