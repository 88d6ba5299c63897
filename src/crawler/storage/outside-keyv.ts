import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Keyv } from 'keyv';
import { messageOf } from '../../util/errors.js';
import { startTimeout } from '../../util/timeouts.js';
import { StoreError } from './errors.js';
import type { ByteStore } from './body-store.js';
import type { PageStore } from './settings.js';

/** A client that has lost its server may wait for it for ever. */
const ANSWER_MS = 10_000;
const USER_INFO = /(?<=:\/\/)[^\s/]*@/g;

interface Adapter {
  throwOnErrors?: boolean;
  disconnect?: (force?: boolean) => Promise<void>;
}

/** Names this store among others that keep their pages in the same place, since each counts its runs from 1. */
export function ensureStoreId(folder: string): string {
  const file = join(folder, 'id');
  if (!existsSync(file)) {
    const id = randomBytes(6).toString('hex');
    const draft = `${file}.${id}`;
    writeFileSync(draft, `${id}\n`, { mode: 0o600, flush: true });
    try {
      // Unlike a rename, this can't replace the file of a process that came first.
      linkSync(draft, file);
    } catch (error) {
      if (!existsSync(file)) throw error;
    } finally {
      rmSync(draft);
    }
  }
  return readFileSync(file, 'utf8').trim();
}

/** The user's copy of keyv need not be weir's, so `instanceof` can't tell. */
function isKeyv(store: PageStore): store is PageStore & Keyv<string> {
  return 'store' in store && 'hooks' in store;
}

/** The `pageStore` setting as a store of bytes. Values are Base64, because every adapter and serializer keeps text. */
export class OutsideKeyv implements ByteStore {
  private readonly keyv: Keyv<string>;
  private readonly adapter: Adapter;
  private readonly prefix: string;
  private lastError: unknown;
  private failure: StoreError | undefined;

  constructor(storeId: string, given: PageStore) {
    this.keyv = isKeyv(given) ? given : new Keyv<string>({ store: given, namespace: 'weir', useKeyPrefix: false });
    this.adapter = this.keyv.store as Adapter;
    this.prefix = `${storeId}:`;
    // By default, keyv and its adapters make a failed read look like a miss.
    this.keyv.throwOnErrors = true;
    if ('throwOnErrors' in this.adapter) this.adapter.throwOnErrors = true;
    this.keyv.on('error', (error: unknown) => (this.lastError = error));
  }

  async get(key: string): Promise<Buffer | undefined> {
    const value: unknown = await this.answerTo(() => this.keyv.get(this.prefix + key));
    return value === undefined ? undefined : Buffer.from(typeof value === 'string' ? value : '', 'base64');
  }

  set(key: string, value: Buffer): Promise<void> {
    return this.answerTo(async () => {
      if (!(await this.keyv.set(this.prefix + key, value.toString('base64')))) throw new Error('it refused a write');
    });
  }

  delete(key: string): Promise<boolean> {
    return this.answerTo(() => this.keyv.delete(this.prefix + key));
  }

  /** Gives none if the adapter can't list its keys. */
  async listKeys(): Promise<string[]> {
    const keys: string[] = [];
    const entries = this.keyv.iterator?.(undefined) as AsyncIterator<[key: string, value: unknown]> | undefined;
    while (entries !== undefined) {
      const next = await this.answerTo(() => entries.next());
      if (next.done === true) break;
      if (next.value[0].startsWith(this.prefix)) keys.push(next.value[0].slice(this.prefix.length));
    }
    return keys;
  }

  /** Every write has been answered by now, so a connection that won't close loses nothing. */
  async close(): Promise<void> {
    await Promise.resolve(this.adapter.disconnect?.(this.failure !== undefined)).catch(() => {});
  }

  private answerTo<Result>(ask: () => Promise<Result>): Promise<Result> {
    if (this.failure !== undefined) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      const fail = (error: unknown): void => (cancel(), reject(this.noteFailure(error)));
      const cancel = startTimeout(ANSWER_MS, () =>
        fail(this.lastError ?? new Error(`no answer in ${ANSWER_MS / 1000} s`)),
      );
      // An adapter may also throw at once.
      new Promise<Result>((answer) => answer(ask())).then((result) => (cancel(), resolve(result)), fail);
    });
  }

  private noteFailure(error: unknown): StoreError {
    const problem = messageOf(error instanceof AggregateError ? error.errors[0] : error).replaceAll(USER_INFO, '');
    return (this.failure ??= new StoreError(`The keyv store in the pageStore setting failed: ${problem}`));
  }
}
