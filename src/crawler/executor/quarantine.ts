import { appendFileSync, closeSync, existsSync, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { buildDedupeKey } from '../model/dedupe-key.js';
import { FetchError } from '../model/errors.js';
import type { Claim, JobState, KeyValueState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { storeError } from '../storage/errors.js';

const CRASHES_BEFORE_ISOLATION = 2;
const CRASHES_ALONE_BEFORE_GIVING_UP = 2;
const SLOT_BYTES = 8;

/** A number that is the same after a resume. A claim's own id isn't, if the crash came before the request was saved. */
function identify({ fingerprint, request }: Claim): number {
  return crc32(fingerprint) * 2 ** 20 + (crc32(buildDedupeKey(request), crc32(fingerprint.slice(8))) >>> 12);
}

/**
 * The rule that finds the page that kills a process or a cluster's worker. A request that is there at repeated crashes
 * runs alone, and only the crashes for which it is to blame count against it.
 */
export class CrashCount {
  constructor(
    public inCompany: number = 0,
    public alone: number = 0,
  ) {}

  get total(): number {
    return this.inCompany + this.alone;
  }

  get mustRunAlone(): boolean {
    return this.inCompany >= CRASHES_BEFORE_ISOLATION || this.alone > 0;
  }

  get isGivenUp(): boolean {
    return this.alone >= CRASHES_ALONE_BEFORE_GIVING_UP;
  }

  /** It is to blame if it ran alone, or is known to be the cause. */
  add(isToBlame: boolean): void {
    if (isToBlame) this.alone++;
    else this.inCompany++;
  }
}

/**
 * Applies that rule to this process. A file names the requests whose spider code is running, and the next process
 * reads it. One whose code spins is known at once.
 */
export class Quarantine {
  private readonly crashes: Map<number, CrashCount> = new Map();
  /** The lines of the file `timed-out`. */
  private readonly timedOut: ReadonlySet<string>;
  private readonly claims: (Claim | undefined)[] = [];
  private readonly descriptor: number;
  private readonly slot: Buffer = Buffer.alloc(SLOT_BYTES);
  private readonly freeSlots: number[] = [];
  /** Free slots whose marks are still in the file. The next callback usually writes over one, which saves a write. */
  private readonly staleSlots: number[] = [];
  private clearing: NodeJS.Immediate | undefined;
  private isClosed: boolean = false;
  private slots: number = 0;
  private running: number = 0;
  private onIdle: (() => void) | undefined;
  /** Resolves when the last suspect in line has run. */
  private isolation: Promise<void> | undefined;

  /** `terms` changes with the spider's code and with its time limit. */
  constructor(
    private readonly folder: string,
    private readonly jobState: JobState,
    private readonly terms: string,
  ) {
    const timeouts = join(folder, 'timed-out');
    this.timedOut = new Set(existsSync(timeouts) ? readFileSync(timeouts, 'utf8').split('\n') : []);
    const file = join(folder, 'running');
    const notes: KeyValueState<Pick<CrashCount, 'inCompany' | 'alone'>> = jobState.notes('crashes');
    for (const [id, saved] of notes.entries())
      this.crashes.set(Number(id), new CrashCount(saved.inCompany, saved.alone));
    const marks = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    this.descriptor = this.attempt(() => openSync(file, 'w', 0o600));
    for (let at = 0; at + SLOT_BYTES <= marks.length; at += SLOT_BYTES) {
      const mark = marks.readDoubleLE(at);
      if (mark === 0) continue;
      const id = Math.abs(mark) - 1;
      const count = this.crashes.get(id) ?? new CrashCount();
      count.add(mark < 0);
      this.crashes.set(id, count);
      notes.set(String(id), count);
    }
  }

  watch<Result>(claim: Claim, step: () => Promise<Result>, beforeWaiting?: () => void): Promise<Result> {
    const id = identify(claim);
    const isCalm = this.crashes.size + this.timedOut.size === 0;
    return isCalm ? this.marked(claim, id + 1, step) : this.watchAfterCrash(claim, id, step, beforeWaiting);
  }

  /** The process is about to end because of this request, and the others are not to blame. */
  blame(request: QueuedRequest): void {
    const claim = this.claims.find((each) => each?.request === request);
    if (claim === undefined) return;
    try {
      appendFileSync(join(this.folder, 'timed-out'), `${identify(claim)} ${this.terms}\n`, { mode: 0o600 });
      ftruncateSync(this.descriptor);
    } catch {
      // The marks that are left then count as a crash.
    }
  }

  close(): void {
    this.clearStale();
    this.isClosed = true;
    closeSync(this.descriptor);
  }

  private async watchAfterCrash<Result>(
    claim: Claim,
    id: number,
    step: () => Promise<Result>,
    beforeWaiting?: () => void,
  ): Promise<Result> {
    if (this.timedOut.size > 0 && this.timedOut.has(`${id} ${this.terms}`))
      throw new FetchError('crash', "the spider's code ran past callbackTimeoutMs on this page", 'callbackTimeoutMs');
    const count = this.crashes.get(id);
    if (count?.isGivenUp === true) {
      const message = `the process died ${count.total} times while the spider's code ran on this page`;
      throw new FetchError('crash', message, 'the process died');
    }
    const isSuspect = count?.mustRunAlone === true;
    if (isSuspect || this.isolation !== undefined) beforeWaiting?.();
    if (isSuspect) return this.isolate(claim, step);
    while (this.isolation !== undefined) await this.isolation;
    return this.marked(claim, id + 1, step);
  }

  private async isolate<Result>(claim: Claim, step: () => Promise<Result>): Promise<Result> {
    const before = this.isolation;
    let release = (): void => {};
    const mine = (this.isolation = new Promise((resolve) => (release = resolve)));
    try {
      await before;
      if (this.running > 0) await new Promise<void>((resolve) => (this.onIdle = resolve));
      // The neighbours' work is saved first, or each crash would undo it.
      await new Promise(setImmediate);
      await this.jobState.written();
      return await this.marked(claim, -identify(claim) - 1, step);
    } finally {
      if (this.isolation === mine) this.isolation = undefined;
      release();
    }
  }

  /** A mark is the request's number plus one, and is negative if it runs alone. */
  private async marked<Result>(claim: Claim, mark: number, step: () => Promise<Result>): Promise<Result> {
    const slot = this.staleSlots.pop() ?? this.freeSlots.pop() ?? this.slots++;
    this.write(slot, mark);
    this.claims[slot] = claim;
    this.running++;
    try {
      return await step();
    } finally {
      if (--this.running === 0) this.onIdle?.();
      this.claims[slot] = undefined;
      this.staleSlots.push(slot);
      // After a crash, a mark too many could make an innocent page run alone, or be given up.
      if (this.crashes.size > 0) this.clearStale();
      else this.clearing ??= setImmediate(() => this.clearStale());
    }
  }

  private clearStale(): void {
    clearImmediate(this.clearing);
    this.clearing = undefined;
    for (const slot of this.staleSlots.splice(0)) {
      this.freeSlots.push(slot);
      try {
        this.write(slot, 0);
      } catch {
        // The next mark meets the same fault.
      }
    }
  }

  private write(slot: number, mark: number): void {
    // A callback that was given up may end later, when the descriptor is another file's.
    if (this.isClosed) return;
    this.slot.writeDoubleLE(mark);
    this.attempt(() => writeSync(this.descriptor, this.slot, 0, SLOT_BYTES, slot * SLOT_BYTES));
  }

  private attempt<Result>(action: () => Result): Result {
    try {
      return action();
    } catch (error) {
      throw storeError(this.folder, error);
    }
  }
}

/** Runs a step in which the spider's own code may bring the process down. It may have to wait for others first. */
export type Watch = <Result>(claim: Claim, step: () => Promise<Result>, beforeWaiting?: () => void) => Promise<Result>;

export const UNWATCHED: Watch = (_, step) => step();
