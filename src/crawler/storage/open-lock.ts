/**
 * Keeps one process from opening a database while another commits to it. lmdb has LMDB's bug ITS#9496: an opener writes
 * the transaction number that it has just read into the lock file, and so undoes a commit that came in between.
 */
import { truncateSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** The size of a process's file in `users/` says what it is doing. Such a file takes no room on a full disk. */
const IDLE = 0;
const COMMITTING = 1;
const OPENING = 2;
/** An older size is that of a process whose main thread is stuck, or that has died in another container. */
const LAPSE_MS = 5000;
const POLL_MS = 1;

/** For each `users/`, since a command with several spiders opens its store once for each. */
const commitsUnderWay: Map<string, number> = new Map();

/** What the file of another live process shows. */
export interface UserState {
  readonly size: number;
  readonly changedAt: number;
}

export function sleepSync(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** Each side marks its own file and only then looks at the others. Of two that come at once, the opener goes first. */
export class OpenLock {
  private readonly folder: string;
  private commits: number = 0;

  constructor(
    private readonly file: string,
    private readonly listOthers: () => readonly UserState[],
  ) {
    this.folder = dirname(file);
  }

  open<Result>(action: () => Result): Result {
    try {
      while (!this.markAndCheck(OPENING, COMMITTING)) sleepSync(POLL_MS);
      return action();
    } finally {
      this.mark(IDLE);
    }
  }

  commitNow<Result>(action: () => Result): Result {
    // An opener already waits for the commit that is under way, whose end this thread can't see while it sleeps.
    if (commitsUnderWay.has(this.folder)) return action();
    while (!this.beginCommit()) sleepSync(POLL_MS);
    try {
      return action();
    } finally {
      this.endCommit();
    }
  }

  async commit<Result>(action: () => Promise<Result>): Promise<Result> {
    while (!this.beginCommit()) await sleep(POLL_MS);
    try {
      return await action();
    } finally {
      this.endCommit();
    }
  }

  private beginCommit(): boolean {
    this.count(1);
    const isFree = this.markAndCheck(COMMITTING, OPENING);
    if (!isFree) this.endCommit();
    return isFree;
  }

  private endCommit(): void {
    this.count(-1);
    if (this.commits === 0) this.mark(IDLE);
  }

  private count(change: number): void {
    const { folder } = this;
    const all = (commitsUnderWay.get(folder) ?? 0) + change;
    if (all === 0) commitsUnderWay.delete(folder);
    else commitsUnderWay.set(folder, all);
    this.commits += change;
  }

  private markAndCheck(own: number, obstacle: number): boolean {
    this.mark(own);
    return !this.listOthers().some(
      ({ size, changedAt }) => size === obstacle && Math.abs(Date.now() - changedAt) < LAPSE_MS,
    );
  }

  private mark(size: number): void {
    try {
      truncateSync(this.file, size);
    } catch {
      // The folder may have been deleted, which the next write to the store reports.
    }
  }
}
