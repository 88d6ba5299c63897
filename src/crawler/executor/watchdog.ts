/** Holds the spider's code to `callbackTimeoutMs`, on whichever thread runs it. */
import { sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promiseHooks } from 'node:v8';
import type { Failure } from '../../document/request/request.js';
import { WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { SURFACE } from '../../util/own-files.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Spider } from '../spider/spider.js';
import { type Beat, BEAT_MS, currentStack, onHeartbeat } from './heartbeat.js';
import type { LoadedSpider } from './project.js';

const NAME_AFTER_MS = 5000;
/** How long stuck code may hold up a stop. */
const STOP_WITHIN_MS = 2000;
/** A longer gap between beats is time in which the process didn't run, or native code did. */
const LONGEST_GAP_MS = 4 * BEAT_MS;
const OWN_FOLDER = fileURLToPath(new URL('.', SURFACE));

export const RAISE_ADVICE = 'If it needs longer, raise callbackTimeoutMs.';

/** One call of the spider's code for one request. */
export class Call {
  /** It has timed out or been given up, and should do no more. */
  isAbandoned: boolean = false;
  waits: number = 0;

  constructor(
    readonly method: string,
    readonly request: QueuedRequest,
  ) {}

  /** A wait that weir causes doesn't count toward the limit. */
  waitFor<Result>(promise: Promise<Result>): Promise<Result> {
    this.waits++;
    return promise.finally(() => this.waits--);
  }
}

export class CallbackTimeoutError extends WeirError {
  override name: string = 'CallbackTimeoutError';

  constructor(
    message: string,
    readonly failure: Failure,
  ) {
    super(message);
  }
}

/** Code that blocks the thread. Only the end of the process can stop it. */
export interface Spin {
  /** A sentence without its full stop. */
  readonly description: string;
  /** Absent for code outside any call, such as `start()`, a sink or a timer. */
  readonly call?: Call;
  /** The user has asked for a stop, and the limit is not passed yet. */
  readonly isSignalled: boolean;
}

export interface WatchdogOptions {
  readonly loaded: LoadedSpider;
  readonly timeoutMs: number | null;
  readonly onNote: (line: string) => void;
  /** Only the main thread's blocks are seen here. `ThreadPool` sees those of its threads. */
  readonly onSpin?: (spin: Spin) => void;
  /** Present in a command, where all code but weir's is the spider's. Told if it waits for nothing, outside any call. */
  readonly onStranded?: () => void;
  /** Once the signal is aborted, calls that seem stuck are given up with the error. */
  readonly stop?: { readonly signal: AbortSignal; readonly error: Error };
}

export function describeCall(spider: Spider, { method, request }: Pick<Call, 'method' | 'request'>): string {
  return `${spider.constructor.name}.${method} on ${maskSecrets(request.url)}`;
}

/** For how long some code has run. */
export class Stopwatch {
  ms: number = 0;
  private nameAfterMs: number = NAME_AFTER_MS;

  /** Gives whether to tell the user now, which is ever more seldom. */
  add(ms: number): boolean {
    this.ms += ms;
    if (this.ms < this.nameAfterMs) return false;
    this.nameAfterMs *= 4;
    return true;
  }

  /** `calls` are those that the code may belong to. The sentence has no full stop. */
  describe(calls: readonly string[], where: string = ''): string {
    const stuck = `seems stuck: it has run for ${(this.ms / 1000).toFixed(1)} s${where}`;
    if (calls.length === 1) return `${calls[0]} ${stuck}`;
    return `The spider's code ${stuck}${calls.length === 0 ? '' : `, during ${calls[0]} and ${calls.length - 1} more`}`;
  }
}

interface Running {
  readonly call: Call;
  readonly reject: (error: Error) => void;
  readonly startedAt: number;
  readonly stopwatch: Stopwatch;
}

/** An async function that is known by its name in a stack trace, which follows awaits. AsyncLocalStorage would slow every promise. */
type Marker = <Result>(step: () => Promise<Result>) => Promise<Result>;

const MARKER_FRAME = /\bweir call (\d+)/;
const markers: Marker[] = [];
const freeMarkers: number[] = [];
const watchdogs: Map<Spider, Watchdog> = new Map();
const onBeforeExit = (): void => watchdogs.forEach((watchdog) => watchdog.failStranded());

function addMarker(): number {
  const name = `weir call ${markers.length}`;
  return markers.push({ [name]: async <Result>(step: () => Promise<Result>) => await step() }[name]) - 1;
}

/** Runs a step of an open spider's code. Rejects with a `CallbackTimeoutError` if it waits for too long. */
export function watched<Result>(spider: Spider, call: Call, step: () => Promise<Result>): Promise<Result> {
  return watchdogs.get(spider)?.watch(call, step) ?? step();
}

/** A call is charged for the time in which the event loop turns, and for the time in which it blocks the loop itself. */
export class Watchdog {
  /** Told just before `onSpin`, of a call that has passed the limit. */
  onCulprit: (call: Call) => void = () => {};
  /** By marker. */
  private readonly running: Map<number, Running> = new Map();
  private outsideCalls: Stopwatch = new Stopwatch();
  /** The stack at which the code that blocks last made a promise. */
  private promiseStack: string | undefined;
  private lastBeatAt: number = performance.now();
  private stoppingMs: number = 0;
  private readonly stopBeats: () => void;

  constructor(private readonly options: WatchdogOptions) {
    if (watchdogs.size === 0) process.on('beforeExit', onBeforeExit);
    watchdogs.set(options.loaded.spider, this);
    this.stopBeats = onHeartbeat((beat) => this.look(beat), options.onStranded !== undefined);
  }

  watch<Result>(call: Call, step: () => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      const marker = freeMarkers.pop() ?? addMarker();
      this.running.set(marker, { call, reject, startedAt: performance.now(), stopwatch: new Stopwatch() });
      const release = (): void => void (this.running.delete(marker), freeMarkers.push(marker));
      markers[marker](step).then(
        (result) => (release(), resolve(result)),
        (error: Error) => (release(), reject(error)),
      );
    });
  }

  close(): void {
    watchdogs.delete(this.options.loaded.spider);
    this.stopBeats();
    if (watchdogs.size === 0) process.off('beforeExit', onBeforeExit);
  }

  /** With nothing left to wait for, Node would end the process without a word. */
  failStranded(): void {
    const stranded = [...this.running].filter(([, { call }]) => call.waits === 0);
    if (stranded.length === 0) return this.options.onStranded?.();
    for (const [marker, each] of stranded)
      this.timeOut(marker, each, `${this.nameOf(each)} seems stuck: it awaits a promise that can never settle.`);
    // So that Node asks again.
    setImmediate(() => {});
  }

  private look({ interrupted, isSignalled }: Beat): void {
    const now = performance.now();
    const gapMs = Math.min(now - this.lastBeatAt, LONGEST_GAP_MS);
    this.lastBeatAt = now;
    if (isSignalled || this.options.stop?.signal.aborted === true) this.stoppingMs += gapMs;
    if (interrupted !== undefined) return this.lookAtBlock(interrupted.stack ?? '', gapMs, isSignalled);
    this.outsideCalls = new Stopwatch();
    this.promiseStack = undefined;
    const { stop } = this.options;
    for (const [marker, each] of this.running) {
      if (each.call.waits > 0) continue;
      const { stopwatch, startedAt } = each;
      const stuck = (): string => stopwatch.describe([this.nameOf(each)]);
      if (this.charge(stopwatch, Math.min(gapMs, now - startedAt), stuck))
        this.timeOut(marker, each, `${stuck()}. ${RAISE_ADVICE}`);
      else if (stop !== undefined && stopwatch.ms >= NAME_AFTER_MS && this.stoppingMs >= STOP_WITHIN_MS)
        this.abandon(marker, each, stop.error);
    }
  }

  private lookAtBlock(stack: string, gapMs: number, isSignalled: boolean): void {
    // With a debugger's port open, it may be a breakpoint.
    if (process.getBuiltinModule('node:inspector').url() !== undefined) return;
    const isFirstSample = this.promiseStack === undefined;
    if (!MARKER_FRAME.test(stack) && this.running.size > 0) {
      this.samplePromise();
      // On a busy machine one gap can pass a short limit, and the page would go unnamed.
      if (isFirstSample) return;
    }
    const running = this.running.get(Number(MARKER_FRAME.exec(stack + (this.promiseStack ?? ''))?.[1]));
    const frame = stack.split('\n    at ').find((each) => this.isSpiders(each));
    if (running === undefined && frame === undefined) return;
    const where = frame === undefined ? '' : `, at ${frame.replace('file://', '').replace(process.cwd() + sep, '')}`;
    const stopwatch = running?.stopwatch ?? this.outsideCalls;
    const stuck = (): string => stopwatch.describe(running === undefined ? [] : [this.nameOf(running)], where);
    const isOver = this.charge(stopwatch, Math.min(gapMs, this.lastBeatAt - (running?.startedAt ?? 0)), stuck);
    if (!isOver && !(isSignalled && Math.min(this.stoppingMs, stopwatch.ms) >= STOP_WITHIN_MS)) return;
    if (isOver && running !== undefined) this.onCulprit(running.call);
    this.options.onSpin?.({ description: stuck(), call: running?.call, isSignalled: !isOver });
  }

  /** A loop of awaits is interrupted just as it resumes, when its stack doesn't show who awaits it. */
  private samplePromise(): void {
    this.promiseStack ??= '';
    const stop = promiseHooks.onInit(() => {
      stop();
      this.promiseStack = currentStack().stack ?? '';
    }) as () => void;
  }

  private isSpiders(frame: string): boolean {
    const { loaded, onStranded } = this.options;
    if (frame.includes(OWN_FOLDER)) return false;
    if (frame.startsWith(`${loaded.spider.constructor.name}.`)) return true;
    if (loaded.file !== '' && frame.includes(loaded.file)) return true;
    return onStranded !== undefined && /[/\\].*:\d+:\d+/.test(frame) && !/node:|node_modules/.test(frame);
  }

  /** Gives whether the limit is passed. */
  private charge(stopwatch: Stopwatch, ms: number, describe: () => string): boolean {
    const isWorthNaming = stopwatch.add(ms);
    if (stopwatch.ms >= (this.options.timeoutMs ?? Infinity)) return true;
    if (isWorthNaming) this.options.onNote(`${describe()}.`);
    return false;
  }

  private nameOf({ call }: Running): string {
    return describeCall(this.options.loaded.spider, call);
  }

  private timeOut(marker: number, running: Running, message: string): void {
    const { method, request } = running.call;
    const reason = `${this.options.loaded.spider.constructor.name}.${method} (callbackTimeoutMs)`;
    const failure = { kind: 'callback', url: request.url, reason, message } as const;
    this.abandon(marker, running, new CallbackTimeoutError(message, failure));
  }

  private abandon(marker: number, { call, reject }: Running, error: Error): void {
    this.running.delete(marker);
    call.isAbandoned = true;
    reject(error);
  }
}
