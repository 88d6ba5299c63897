import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, open, type RootDatabase } from 'lmdb';
import { digestOf } from '../../model/fingerprint.js';
import { storeError } from '../../storage/errors.js';
import { type DiffEntry, entryOf } from './entry.js';
import { CHUNK, type Unpaired } from './pairing.js';

const BATCH = 2000;
const BATCH_LENGTH = 1 << 20;
/** This many short keys are remembered in memory, which is far quicker. */
const KEYS_IN_MEMORY = 50_000;
const SHORT_KEY = 64;

type Side = keyof Unpaired;
type StrayKey = [identity: string, position: number, index: number];

/** Reads one side's strays in the order of their identities. */
class StrayReader {
  private readonly rows: Iterator<{ key: StrayKey; value: string }, undefined>;
  private row: { key: StrayKey; value: string } | undefined;

  constructor(table: Database<string, StrayKey>) {
    this.rows = table.getRange()[Symbol.iterator]() as typeof this.rows;
    this.row = this.rows.next().value;
  }

  get identity(): string | undefined {
    return this.row?.key[0];
  }

  take(identity: string): DiffEntry[] {
    const entries: DiffEntry[] = [];
    for (; this.row?.key[0] === identity && entries.length < CHUNK; this.row = this.rows.next().value)
      entries.push(entryOf(this.row.key[1], this.row.key[2], this.row.value));
    return entries;
  }

  close(): void {
    this.rows.return?.();
  }
}

/** What a diff must remember of many items. It is on disk, so that memory stays flat. */
export class DiffIndex {
  private readonly folder: string;
  private readonly root: RootDatabase;
  private readonly keys: Database<string, string>;
  private readonly strays: Record<Side, Database<string, StrayKey>>;
  private readonly firstKeys: Set<string> = new Set();
  private writes: (() => void)[] = [];
  private length: number = 0;

  constructor(private readonly storeFolder: string) {
    mkdirSync(join(storeFolder, 'work'), { recursive: true, mode: 0o700 });
    this.folder = mkdtempSync(join(storeFolder, 'work', 'diff-'));
    const root = (this.root = open({ path: join(this.folder, 'scratch.mdb'), noSync: true }));
    this.keys = root.openDB({ name: 'keys', encoding: 'string' });
    const strays = (name: Side): Database<string, StrayKey> => root.openDB({ name, encoding: 'string' });
    this.strays = { before: strays('before'), after: strays('after') };
    // Where an open file can be deleted, not even a kill leaves it behind.
    if (process.platform !== 'win32') rmSync(this.folder, { recursive: true });
  }

  /** Calls back, by the time `groups` begins, if the key has been noted before. */
  noteKey(key: string, onRepeat: () => void): void {
    if (this.firstKeys.has(key)) return onRepeat();
    if (this.firstKeys.size < KEYS_IN_MEMORY && key.length <= SHORT_KEY) return void this.firstKeys.add(key);
    this.write(key.length, () => {
      const digest = digestOf(key);
      if (this.keys.doesExist(digest)) onRepeat();
      else this.keys.putSync(digest, '');
    });
  }

  /** Keeps an item that has no match on its own page. */
  addStray(side: Side, identity: string, { position, index, json }: DiffEntry): void {
    this.write(json.length, () => this.strays[side].putSync([digestOf(identity), position, index], json));
  }

  /** The strays of each identity, a chunk at a time. */
  *groups(): Iterable<Unpaired> {
    this.flush();
    const [before, after] = [new StrayReader(this.strays.before), new StrayReader(this.strays.after)];
    try {
      for (;;) {
        const [first, second] = [before.identity, after.identity];
        const identity = first === undefined || (second !== undefined && second < first) ? second : first;
        if (identity === undefined) return;
        yield { before: before.take(identity), after: after.take(identity) };
      }
    } finally {
      before.close();
      after.close();
    }
  }

  async close(): Promise<void> {
    await this.root.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  private write(length: number, action: () => void): void {
    this.length += length;
    if (this.writes.push(action) >= BATCH || this.length >= BATCH_LENGTH) this.flush();
  }

  private flush(): void {
    const { writes } = this;
    this.writes = [];
    this.length = 0;
    try {
      this.root.transactionSync(() => writes.forEach((write) => write()));
    } catch (error) {
      throw storeError(this.storeFolder, error);
    }
  }
}
