import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { type Database, open, type RootDatabase } from 'lmdb';
import { Fingerprints } from '../model/fingerprint.js';
import type { Cache, Ledger } from '../model/seams.js';
import type { Visit } from '../model/visit.js';
import { prepareFolder } from './format.js';
import { commitOrderOf, type LedgerTables, type Placement, RunLedger } from './ledger.js';
import { keyvOnLmdb } from './lmdb-keyv.js';
import { PageCache } from './page-cache.js';

export interface RunRecord {
  readonly id: number;
  readonly spider: string;
  readonly kind: 'crawl' | 'reparse';
  /** For a reparse, the crawl whose pages it read. */
  readonly replays: number | null;
  readonly args: Readonly<Record<string, string>>;
  readonly startedAt: number;
  readonly finishedAt: number | null;
}

/** With batching by event turn, a full disk kills the process instead of failing the write. */
const LMDB_OPTIONS = { eventTurnBatching: false };

/** What weir keeps under `dataDir`: the ledger and the page cache of every run. */
export class Store {
  readonly cache: Cache;
  readonly fingerprints: Fingerprints;
  private readonly tables: LedgerTables;
  private readonly runs: Database<RunRecord, number>;
  private readonly pages: RootDatabase<Buffer, string>;

  constructor(readonly folder: string) {
    prepareFolder(folder);
    const root = open({ ...LMDB_OPTIONS, path: join(folder, 'ledger.mdb') });
    const table = <Table>(name: string): Table => root.openDB({ name }) as Table;
    this.tables = { root, frontier: table('frontier'), seen: table('seen'), items: table('items') };
    this.runs = table('runs');
    const meta = table<Database<Uint8Array, string>>('meta');
    const secret = root.transactionSync(() => {
      const kept = meta.get('secret') ?? randomBytes(32);
      meta.putSync('secret', kept);
      return kept;
    });
    this.fingerprints = new Fingerprints(secret);
    this.pages = open({ ...LMDB_OPTIONS, path: join(folder, 'pages.mdb'), encoding: 'binary' });
    this.cache = new PageCache(keyvOnLmdb(this.pages), this.fingerprints);
  }

  beginRun(details: Pick<RunRecord, 'spider' | 'kind' | 'replays' | 'args'>): RunRecord {
    return this.runs.transactionSync(() => {
      const [latest = 0] = this.runs.getKeys({ reverse: true, limit: 1 });
      const run = { ...details, id: latest + 1, startedAt: Date.now(), finishedAt: null };
      this.runs.putSync(run.id, run);
      return run;
    });
  }

  async finishRun(run: RunRecord): Promise<void> {
    await this.runs.put(run.id, { ...run, finishedAt: Date.now() });
  }

  latestCrawl(spider: string): RunRecord | undefined {
    for (const { value } of this.runs.getRange({ reverse: true })) {
      if (value.spider === spider && value.kind === 'crawl') return value;
    }
    return undefined;
  }

  ledgerOf(run: RunRecord, place: Placement): Ledger {
    return new RunLedger(this.tables, this.fingerprints, run.id, place);
  }

  commitOrderOf(run: RunRecord, visit: Visit): number | undefined {
    return commitOrderOf(this.tables, run.id, this.fingerprints.ofVisit(visit));
  }

  async close(): Promise<void> {
    await Promise.all([this.pages.close(), this.tables.root.close()]);
  }
}
