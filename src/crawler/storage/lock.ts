import { randomUUID } from 'node:crypto';
import { WeirError } from '../../util/errors.js';
import type { Environment } from './environment.js';
import { isAlive, type ProcessIdentity, thisProcess } from './process-identity.js';
import type { Tables } from './tables.js';

interface Holder extends ProcessIdentity {
  readonly token: string;
}

function fencingTokenKey(token: string): [topic: string, token: string] {
  return ['permit', token];
}

/**
 * No two live processes have a store open under one id. So a lock with this one's id that is not its own has lapsed, and
 * must go before another container takes this process for its holder.
 */
export function removeLapsedLocks(environment: Environment, meta: Tables['meta']): void {
  for (const { key, value } of Array.from(meta.getRange({ start: ['lock', ''], end: ['lock', '\u{10ffff}'] }))) {
    const holder = value as Holder;
    if (holder.pid !== process.pid || isAlive(holder)) continue;
    environment.writeNow(() => {
      if ((meta.get(key) as Holder | undefined)?.token === holder.token) meta.removeSync(key);
      meta.removeSync(fencingTokenKey(holder.token));
    });
  }
}

function holdsLock(environment: Environment, holder: Holder): boolean {
  return isAlive(holder) || (holder.pid !== process.pid && environment.isOpenIn(holder.pid));
}

/** The id of the live process that is crawling a spider. */
export function findLockHolder(environment: Environment, meta: Tables['meta'], spider: string): number | undefined {
  const holder = meta.get(['lock', spider]) as Holder | undefined;
  return holder !== undefined && holdsLock(environment, holder) ? holder.pid : undefined;
}

/** The right to crawl one spider into one store. It ends with its process, so a resume never waits for it. */
export class CrawlLock {
  private readonly token: string = randomUUID();

  constructor(
    private readonly environment: Environment,
    private readonly meta: Tables['meta'],
    private readonly spider: string,
  ) {
    environment.writeNow(() => {
      const holder = meta.get(['lock', spider]) as Holder | undefined;
      if (holder !== undefined && holdsLock(environment, holder)) {
        throw new WeirError(
          `A crawl of "${spider}" is already running in this store, as process ${holder.pid}. ` +
            'Wait for it or stop it, or give this one a store of its own with -s dataDir=FOLDER.',
        );
      }
      const mine: Holder = { ...thisProcess(), token: this.token };
      if (holder !== undefined) meta.removeSync(fencingTokenKey(holder.token));
      meta.putSync(['lock', spider], mine);
      meta.putSync(fencingTokenKey(this.token), spider);
    });
    // Should another process ever take this one for dead, and take the lock, this one must not write.
    environment.batch.fencingToken = {
      table: meta,
      key: fencingTokenKey(this.token),
      refusal: () => new WeirError(`Another crawl of "${spider}" has taken over this store, so this one stops.`),
    };
  }

  release(): void {
    try {
      this.environment.writeNow(
        () => this.meta.removeSync(fencingTokenKey(this.token)) && this.meta.removeSync(['lock', this.spider]),
      );
    } catch {
      // On a full disk the record stays, and lapses with the process.
    }
  }
}
