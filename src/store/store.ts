import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { WeirError } from '../model/errors.js';
import { Fingerprints } from '../model/fingerprint.js';
import type { Ledger } from '../model/seams.js';
import type { Snapshot } from '../model/visit.js';
import { Environment } from './environment.js';
import { storeError } from './errors.js';
import { prepareFolder, storeExists } from './format.js';
import { RunHistory } from './history.js';
import { type Placement, RunLedger } from './ledger.js';
import { CrawlLock } from './lock.js';
import type { PageCache } from './page-cache.js';
import { openPages, type Pages } from './pages.js';
import { type Counters, openTables, type RunRecord, type Tables } from './tables.js';

export type RunDetails = Omit<RunRecord, 'id' | 'startedAt' | 'stoppedAt' | 'finishedAt'>;

/** What weir keeps under `dataDir`: the ledger and the page cache of every run. */
export class Store {
  readonly cache: PageCache;
  readonly fingerprints: Fingerprints;
  private readonly ledger: Environment;
  private readonly pages: Pages;
  private readonly tables: Tables;
  private lock: CrawlLock | undefined;

  /** Makes the store if there is none. */
  constructor(readonly folder: string) {
    try {
      prepareFolder(folder);
      this.ledger = new Environment(join(folder, 'ledger.mdb'));
      // In one transaction, because each waits for the disk.
      this.tables = this.ledger.writeNow(() => openTables(this.ledger));
      this.fingerprints = new Fingerprints(Buffer.from(this.secret(), 'base64url'));
      this.pages = openPages(folder, 'write');
      this.cache = this.pages.cache;
    } catch (error) {
      throw storeError(folder, error);
    }
  }

  /** Opens a store at a spider's latest crawl, finished or not. The caller closes the store. */
  static async atLatestCrawl(folder: string, spider: string): Promise<{ store: Store; crawl: RunRecord }> {
    const store = storeExists(folder) ? new Store(folder) : undefined;
    const [crawl] = store?.crawlsOf(spider) ?? [];
    if (store !== undefined && crawl !== undefined) return { store, crawl };
    await store?.close();
    throw new WeirError(`There is no crawl of "${spider}" in ${folder}. Run weir crawl first.`);
  }

  /** Refuses if another crawl of the spider is running. The lock lasts until the store is closed. */
  lockCrawlsOf(spider: string): void {
    this.lock = new CrawlLock(this.ledger, this.tables.meta, spider);
  }

  /** The newest first. */
  runs(): RunRecord[] {
    return Array.from(this.tables.runs.getRange({ reverse: true }), ({ value }) => value);
  }

  /** The newest first. */
  crawlsOf(spider: string): RunRecord[] {
    return this.runs().filter((run) => run.spider === spider && run.kind === 'crawl');
  }

  beginRun(details: RunDetails): RunRecord {
    return this.ledger.writeNow(() => {
      const [latest = 0] = this.tables.runs.getKeys({ reverse: true, limit: 1 });
      const run = { ...details, id: latest + 1, startedAt: Date.now(), stoppedAt: null, finishedAt: null };
      this.tables.runs.putSync(run.id, run);
      return run;
    });
  }

  updateRun(run: RunRecord, changes: Partial<Omit<RunRecord, 'id'>>): RunRecord {
    const updated = { ...run, ...changes };
    this.ledger.writeNow(() => this.tables.runs.putSync(run.id, updated));
    return updated;
  }

  /** For files that a run needs only until it ends. */
  workFolderOf(run: RunRecord): string {
    return join(this.folder, 'work', String(run.id));
  }

  hasWorkFolder(run: RunRecord): boolean {
    return existsSync(this.workFolderOf(run));
  }

  /** All at once, as far as a resume can tell. It works on a closed store too. */
  removeWorkFolder(run: RunRecord): void {
    const folder = this.workFolderOf(run);
    rmSync(`${folder}.ended`, { recursive: true, force: true });
    if (!existsSync(folder)) return;
    renameSync(folder, `${folder}.ended`);
    rmSync(`${folder}.ended`, { recursive: true, force: true });
  }

  /** Forgets a run that never queued a visit, so that it doesn't pass for its spider's latest. */
  discardIfEmpty(run: RunRecord): void {
    const { meta, runs, notes } = this.tables;
    if (((meta.get(['counters', run.id]) as Counters | undefined)?.arrivals ?? 0) > 0) return;
    this.ledger.writeNow(() => {
      runs.removeSync(run.id);
      meta.removeSync(['counters', run.id]);
      for (const key of Array.from(notes.getKeys({ start: [run.id], end: [run.id + 1] }))) notes.removeSync(key);
    });
    this.removeWorkFolder(run);
  }

  ledgerOf(run: RunRecord, place: Placement): Ledger {
    const { ledger: environment, tables, fingerprints } = this;
    const folder = this.workFolderOf(run);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw storeError(this.folder, error);
    }
    const checkLock = (): void => this.lock?.check();
    return new RunLedger({ environment, tables, fingerprints, run: run.id, folder, place, checkLock });
  }

  historyOf(run: RunRecord): RunHistory {
    return new RunHistory(this.tables, run.id);
  }

  /** Each response that a crawl kept, once, in the order of commits. Redirects and 404s are among them. */
  async *snapshotsOf(crawl: RunRecord): AsyncIterable<Snapshot> {
    const history = this.historyOf(crawl);
    for (const { exchange, callback } of history.visits()) {
      const first = history.callbacksOf(exchange).find((name) => history.visitOf(exchange, name) !== 'waiting');
      const snapshot = first === callback ? await this.cache.get(crawl.id, exchange) : undefined;
      if (snapshot !== undefined) yield snapshot;
    }
  }

  /** Resolves once all that is committed is on the disk. */
  async synced(): Promise<void> {
    await Promise.all([this.pages.synced(), this.ledger.synced()]);
  }

  async close(): Promise<void> {
    this.lock?.release();
    await Promise.all([this.pages.close(), this.ledger.close()]);
  }

  private secret(): string {
    const { meta } = this.tables;
    const read = (): string | undefined => meta.get('secret') as string | undefined;
    const create = (): string => {
      const secret = read() ?? randomBytes(32).toString('base64url');
      meta.putSync('secret', secret);
      return secret;
    };
    return read() ?? this.ledger.writeNow(create);
  }
}
