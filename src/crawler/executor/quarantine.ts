import { appendFileSync, closeSync, existsSync, ftruncateSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Claim, JobState, KeyValueState } from '../model/interfaces.js';
import { FetchError, type QueuedRequest } from '../model/queued-request.js';
import { storeError } from '../storage/errors.js';

export const CRASHES_BEFORE_ISOLATION = 2;
export const CRASHES_ALONE_BEFORE_GIVING_UP = 2;
const SLOT_BYTES = 8;

interface Crashes {
  readonly inCompany: number;
  readonly alone: number;
}

/**
 * Finds the page that kills the process. A file names the requests whose spider code is running. A request that is there
 * at repeated crashes runs alone, and only crashes while it is alone count against it. One whose code spins is known
 * at once.
 */
export class Quarantine {
  private readonly crashes: Map<number, Crashes>;
  /** The lines of the file `timed-out`. */
  private readonly timedOut: ReadonlySet<string>;
  private readonly claims: (Claim | undefined)[] = [];
  private readonly descriptor: number;
  private readonly slot: Buffer = Buffer.alloc(SLOT_BYTES);
  private readonly freeSlots: number[] = [];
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
    const notes: KeyValueState<Crashes> = jobState.notes('crashes');
    this.crashes = new Map(Array.from(notes.entries(), ([id, crashes]) => [Number(id), crashes]));
    const marks = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
    this.descriptor = this.attempt(() => openSync(file, 'w', 0o600));
    for (let at = 0; at + SLOT_BYTES <= marks.length; at += SLOT_BYTES) {
      const mark = marks.readDoubleLE(at);
      if (mark === 0) continue;
      const id = Math.abs(mark) - 1;
      const { inCompany, alone } = this.crashes.get(id) ?? { inCompany: 0, alone: 0 };
      this.crashes.set(id, mark < 0 ? { inCompany, alone: alone + 1 } : { inCompany: inCompany + 1, alone });
      notes.set(String(id), this.crashes.get(id));
    }
  }

  async watch<Result>(claim: Claim, step: () => Promise<Result>, beforeWaiting?: () => void): Promise<Result> {
    const { id } = claim;
    if (this.timedOut.size > 0 && this.timedOut.has(`${id} ${this.terms}`))
      throw new FetchError('crash', "the spider's code ran past callbackTimeoutMs on this page", 'callbackTimeoutMs');
    const { inCompany = 0, alone = 0 } = this.crashes.get(id) ?? {};
    if (alone >= CRASHES_ALONE_BEFORE_GIVING_UP) {
      const message = `the process died ${inCompany + alone} times while the spider's code ran on this page`;
      throw new FetchError('crash', message, 'the process died');
    }
    const isSuspect = inCompany >= CRASHES_BEFORE_ISOLATION;
    if (isSuspect || this.isolation !== undefined) beforeWaiting?.();
    if (isSuspect) return this.isolate(claim, step);
    while (this.isolation !== undefined) await this.isolation;
    return this.marked(claim, 1, step);
  }

  /** The process is about to end because of this request, and the others are not to blame. */
  blame(request: QueuedRequest): void {
    const claim = this.claims.find((each) => each?.request === request);
    if (claim === undefined) return;
    try {
      appendFileSync(join(this.folder, 'timed-out'), `${claim.id} ${this.terms}\n`, { mode: 0o600 });
      ftruncateSync(this.descriptor);
    } catch {
      // The marks that are left then count as a crash.
    }
  }

  close(): void {
    closeSync(this.descriptor);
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
      return await this.marked(claim, -1, step);
    } finally {
      if (this.isolation === mine) this.isolation = undefined;
      release();
    }
  }

  /** A mark is the request's id plus one, and is negative if it runs alone. */
  private async marked<Result>(claim: Claim, sign: 1 | -1, step: () => Promise<Result>): Promise<Result> {
    const slot = this.freeSlots.pop() ?? this.slots++;
    this.write(slot, sign * (claim.id + 1));
    this.claims[slot] = claim;
    this.running++;
    try {
      return await step();
    } finally {
      if (--this.running === 0) this.onIdle?.();
      this.write(slot, 0);
      this.claims[slot] = undefined;
      this.freeSlots.push(slot);
    }
  }

  private write(slot: number, mark: number): void {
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
