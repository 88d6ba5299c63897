import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readlinkSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { WeirError } from '../../util/errors.js';
import { digestOf } from '../model/fingerprint.js';
import { PruneUnderWay } from './errors.js';
import { isAlive, thisProcess } from './process-identity.js';

type Purpose = 'use' | 'prune';

const HEARTBEAT_MS = 10_000;
/** A process in another container can't be asked whether it lives, so it counts for this long after its last beat. */
const LAPSE_MS = 5 * 60_000;

/** Two processes with the same one can see each other. */
function placeOfThisProcess(): string {
  try {
    return digestOf(`${hostname()} ${readlinkSync('/proc/self/ns/pid')}`);
  } catch {
    return digestOf(hostname());
  }
}

/**
 * An empty file whose name says that a process has the store open. A prune replaces the databases, so it must be alone.
 * Each makes its own file and only then looks at the others, so of two that come at once, at least one sees the other.
 */
export class ProcessRegistry {
  private readonly file: string;
  private readonly heartbeat: NodeJS.Timeout;

  constructor(folder: string, purpose: Purpose) {
    const users = join(folder, 'users');
    const { pid, birth } = thisProcess();
    const here = placeOfThisProcess();
    const name = [purpose, pid, encodeURIComponent(birth ?? ''), here, randomUUID().slice(0, 8)].join('.');
    this.file = join(users, name);
    mkdirSync(users, { recursive: true, mode: 0o700 });
    writeFileSync(this.file, '', { mode: 0o600 });
    this.heartbeat = setInterval(() => this.beat(), HEARTBEAT_MS).unref();
    for (const other of readdirSync(users)) {
      const [otherPurpose, otherPid, otherBirth, place] = other.split('.');
      if (other === name || place === undefined) continue;
      const file = join(users, other);
      const lives =
        place === here
          ? isAlive({ pid: Number(otherPid), birth: decodeURIComponent(otherBirth) || null })
          : Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < LAPSE_MS;
      if (!lives) rmSync(file, { force: true });
      if (!lives || (purpose === 'use' && otherPurpose === 'use')) continue;
      this.leave();
      const who = `process ${otherPid}${place === here ? '' : ' of another container'}`;
      const state = otherPurpose === 'prune' ? 'is being pruned' : "can't be pruned while it is in use";
      const Refusal = otherPurpose === 'prune' ? PruneUnderWay : WeirError;
      throw new Refusal(`The store in ${folder} ${state} by ${who}. Try again when that has ended.`);
    }
  }

  leave(): void {
    clearInterval(this.heartbeat);
    rmSync(this.file, { force: true });
  }

  private beat(): void {
    try {
      utimesSync(this.file, new Date(), new Date());
    } catch {
      // The folder may have been deleted, which the next write to the store reports.
    }
  }
}
