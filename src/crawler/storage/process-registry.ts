import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WeirError } from '../../util/errors.js';
import { digestOf } from '../model/fingerprint.js';
import { OpenLock, type UserState } from './open-lock.js';
import { isAlive, thisProcess } from './process-identity.js';

/** A process that only inspects the store leaves it when a prune comes, so the prune waits for it. */
export type StorePurpose = 'use' | 'inspect' | 'prune';

const HEARTBEAT_MS = 10_000;
/** A process in another container can't be asked whether it lives, so it counts for this long after its last beat. */
const LAPSE_MS = 5 * 60_000;
const INSPECTOR_WAIT_MS = 15_000;
const POLL_MS = 25;

export interface StoreUser extends UserState {
  readonly purpose: string;
  readonly isThisProcess: boolean;
  /** For messages. */
  readonly who: string;
  /** When it opened the store, or 0 on a file system that doesn't tell. */
  readonly since: number;
}

export class StoreBeingPruned extends WeirError {}

/** Two processes with the same one can see each other. */
function placeOfThisProcess(): string {
  try {
    return digestOf(`${hostname()} ${readlinkSync('/proc/self/ns/pid')}`);
  } catch {
    return digestOf(hostname());
  }
}

/** The live processes that have the store open, but for the one whose file is named. Dead ones' files are removed. */
export function listStoreUsers(folder: string, ownName?: string): StoreUser[] {
  const users = join(folder, 'users');
  const names = existsSync(users) ? readdirSync(users).filter((name) => name !== ownName) : [];
  return names.flatMap((name) => {
    const here = placeOfThisProcess();
    const [purpose, pid, birth, place] = name.split('.');
    const file = join(users, name);
    const stats = place === undefined ? undefined : statSync(file, { throwIfNoEntry: false });
    if (stats === undefined) return [];
    const lives =
      place === here
        ? isAlive({ pid: Number(pid), birth: decodeURIComponent(birth) || null })
        : Date.now() - stats.mtimeMs < LAPSE_MS;
    if (!lives) rmSync(file, { force: true });
    const who = `process ${pid}${place === here ? '' : ' of another container'}`;
    const isThisProcess = place === here && Number(pid) === process.pid;
    const { size, mtimeMs: changedAt, birthtimeMs: since } = stats;
    return lives ? { purpose, isThisProcess, who, since, size, changedAt } : [];
  });
}

function refusal(folder: string, { purpose, who }: StoreUser): WeirError {
  const advice = `by ${who}. Try again when that has ended.`;
  return purpose === 'prune'
    ? new StoreBeingPruned(`The store in ${folder} is being pruned ${advice}`)
    : new WeirError(`The store in ${folder} can't be pruned while it is in use ${advice}`);
}

/**
 * A file whose name says that a process has the store open. A prune replaces the databases, so it must be alone.
 * Each makes its own file and only then looks at the others, so of two that come at once, at least one sees the other.
 */
export class ProcessRegistry {
  readonly openLock: OpenLock;
  private readonly file: string;
  private readonly heartbeat: NodeJS.Timeout;

  constructor(
    private readonly folder: string,
    purpose: StorePurpose,
  ) {
    const users = join(folder, 'users');
    const { pid, birth } = thisProcess();
    const name = [purpose, pid, encodeURIComponent(birth ?? ''), placeOfThisProcess(), randomUUID().slice(0, 8)];
    this.file = join(users, name.join('.'));
    mkdirSync(users, { recursive: true, mode: 0o700 });
    writeFileSync(this.file, '', { mode: 0o600 });
    // Within a process, lmdb opens each file once.
    this.openLock = new OpenLock(this.file, () => this.listOthers().filter(({ isThisProcess }) => !isThisProcess));
    this.heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
    const obstacle = this.listOthers().find((other) =>
      purpose === 'prune' ? other.purpose !== 'inspect' : other.purpose === 'prune',
    );
    if (obstacle === undefined) return;
    this.leave();
    throw refusal(folder, obstacle);
  }

  /** For a prune, whose file keeps every newcomer out meanwhile. */
  async waitForInspectors(): Promise<void> {
    for (const end = Date.now() + INSPECTOR_WAIT_MS; ; await sleep(POLL_MS)) {
      const inspector = this.listOthers().find(({ purpose }) => purpose === 'inspect');
      if (inspector === undefined) return;
      if (Date.now() > end) throw refusal(this.folder, inspector);
    }
  }

  leave(): void {
    clearInterval(this.heartbeat);
    rmSync(this.file, { force: true });
  }

  private listOthers(): StoreUser[] {
    return listStoreUsers(this.folder, basename(this.file));
  }

  private beat(): void {
    try {
      utimesSync(this.file, new Date(), new Date());
    } catch {
      // The folder may have been deleted, which the next write to the store reports.
    }
  }
}
