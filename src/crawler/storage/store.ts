import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { WeirError } from '../../util/errors.js';
import { addSecrets } from '../../util/masking.js';
import { Fingerprints } from '../model/fingerprint.js';
import type { JobState } from '../model/job-state.js';
import type { RequestRecord, StoredResponse } from '../model/response.js';
import { Environment } from './environment.js';
import { pagesElsewhere, storeError } from './errors.js';
import { LEDGER_FILE, prepareFolder, storeExists, upgradeFormat } from './format.js';
import { RunHistory } from './history.js';
import { NO_QUEUE, type QueueRules, StoredJobState } from './job-state.js';
import { savedNotes } from './key-value-state.js';
import { CrawlLock, findLockHolder, removeLapsedLocks } from './lock.js';
import { packedBodyOf } from './packed-response.js';
import type { PageCache } from './page-cache.js';
import { openPages, type Pages } from './pages.js';
import { listStoreUsers, ProcessRegistry } from './process-registry.js';
import type { PageStore } from './settings.js';
import { listFingerprints } from './stored-pages.js';
import {
  type Counters,
  countersOf,
  type DoneRequest,
  openTables,
  type RunRecord,
  runsIn,
  SECRETS,
  type Tables,
} from './tables.js';

export type RunDetails = Omit<RunRecord, 'id' | 'startedAt' | 'stoppedAt' | 'finishedAt'>;

/** What weir keeps under `dataDir`: the job state and the page cache of every run. */
export class Store {
  readonly cache: PageCache;
  readonly fingerprints: Fingerprints;
  private readonly jobState: Environment;
  private readonly pages: Pages;
  private readonly tables: Tables;
  private readonly processes: ProcessRegistry | undefined;
  private lock: CrawlLock | undefined;

  /** Makes the store if there is none. */
  constructor(
    readonly folder: string,
    private readonly pageStore: PageStore | null = null,
    purpose: 'use' | 'inspect' = 'use',
  ) {
    let opened: Environment | undefined;
    try {
      prepareFolder(folder);
      this.processes = new ProcessRegistry(folder, purpose);
      this.jobState = opened = new Environment(join(folder, LEDGER_FILE), 'write', this.processes.openLock);
      // In one transaction, because each waits for the disk.
      this.tables = this.jobState.writeNow(() => openTables(this.jobState));
      removeLapsedLocks(this.jobState, this.tables.meta);
      this.fingerprints = new Fingerprints(Buffer.from(this.secret(), 'base64url'));
      this.pages = openPages(folder, 'write', pageStore, this.processes.openLock);
      this.cache = this.pages.cache;
      // So a power cut can't leave a request done and its page lost.
      this.jobState.batch.barrier = () => this.pages.synced();
      this.loadSecrets();
    } catch (error) {
      void opened?.close().catch(() => {});
      this.processes?.leave();
      throw storeError(folder, error);
    }
  }

  /** Opens a store at a spider's latest crawl, finished or not. The caller closes the store. */
  static async atLatestCrawl(
    folder: string,
    spider: string,
    pageStore: PageStore | null = null,
  ): Promise<{ store: Store; crawl: RunRecord }> {
    const store = storeExists(folder) ? new Store(folder, pageStore) : undefined;
    const [crawl] = store?.crawlsOf(spider) ?? [];
    try {
      if (store === undefined || crawl === undefined)
        throw new WeirError(`There is no crawl of "${spider}" in ${folder}. Run weir crawl first.`);
      store.checkPagesOf(crawl);
      return { store, crawl };
    } catch (error) {
      await store?.close();
      throw error;
    }
  }

  /** Whether a run's pages are where this store looks. If not, they would all seem to be missing. */
  reachesPagesOf(run: RunRecord): boolean {
    return (run.hasPagesOutside === true) === (this.pageStore !== null);
  }

  checkPagesOf(run: RunRecord): void {
    if (!this.reachesPagesOf(run)) throw pagesElsewhere(run);
  }

  /** Refuses if another crawl of the spider is running. The lock lasts until the store is closed. */
  lockCrawlsOf(spider: string): void {
    this.lock = new CrawlLock(this.jobState, this.tables.meta, spider);
  }

  /** Tells a run that is going on from one that was killed. A reparse has no lock, so its process must be old enough. */
  isRunning(run: RunRecord): boolean {
    if (run.stoppedAt !== null || run.finishedAt !== null) return false;
    if (run.kind === 'reparse')
      return listStoreUsers(this.folder).some(({ purpose, since }) => purpose === 'use' && since <= run.startedAt + 1);
    const isLocked = findLockHolder(this.jobState, this.tables.meta, run.spider) !== undefined;
    const later = this.crawlsOf(run.spider).filter(({ id }) => id > run.id);
    return isLocked && later.every(({ stoppedAt, argsDigest }) => stoppedAt !== null && argsDigest !== run.argsDigest);
  }

  /** The newest first. */
  runs(): RunRecord[] {
    return runsIn(this.tables);
  }

  /** The newest first. */
  crawlsOf(spider: string): RunRecord[] {
    return this.runs().filter((run) => run.spider === spider && run.kind === 'crawl');
  }

  /** Names requests as a run did. Each has its first credential. */
  fingerprintsOf(run: RunRecord): Fingerprints {
    const history = this.historyOf(run);
    const isImported = (fingerprint: string): boolean => history.callbacksOf(fingerprint).length > 0;
    return this.fingerprints.withRules(run.dedupe, run.imported === true ? { isImported } : {});
  }

  beginRun(details: RunDetails): RunRecord {
    this.upgrade();
    return this.jobState.writeNow(() => {
      const [latest = 0] = this.tables.runs.getKeys({ reverse: true, limit: 1 });
      // A prune may have taken the latest, and its number must not come to mean another run.
      const id = Math.max(latest, (this.tables.meta.get('lastPruned') as number | undefined) ?? 0) + 1;
      const place = this.pageStore === null ? {} : { hasPagesOutside: true };
      const run = { ...details, ...place, id, startedAt: Date.now(), stoppedAt: null, finishedAt: null };
      this.tables.runs.putSync(run.id, run);
      return run;
    });
  }

  updateRun(run: RunRecord, changes: Partial<Omit<RunRecord, 'id'>>): RunRecord {
    const updated = { ...run, ...changes };
    this.upgrade();
    this.jobState.writeNow(() => this.tables.runs.putSync(run.id, updated));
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

  /** Forgets a run that never queued a request, so that it doesn't pass for its spider's latest. */
  discardIfEmpty(run: RunRecord): void {
    const { meta, runs, notes } = this.tables;
    if (countersOf(this.tables, run.id).arrivals > 0) return;
    this.jobState.writeNow(() => {
      runs.removeSync(run.id);
      meta.removeSync(['counters', run.id]);
      for (const key of Array.from(notes.getKeys({ start: [run.id], end: [run.id + 1] }))) notes.removeSync(key);
    });
    this.removeWorkFolder(run);
  }

  openJobState(run: RunRecord, rules: QueueRules = NO_QUEUE): JobState {
    const { jobState: environment, tables } = this;
    const folder = this.workFolderOf(run);
    this.checkPagesOf(run);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw storeError(this.folder, error);
    }
    const mayResume = run.kind === 'crawl';
    const crawl = run.replays === null ? undefined : tables.runs.get(run.replays);
    const [fingerprints, replayed] = [this.fingerprintsOf(crawl ?? run), crawl && this.historyOf(crawl)];
    return new StoredJobState({
      environment,
      tables,
      fingerprints,
      replayed,
      run: run.id,
      folder,
      ...rules,
      mayResume,
    });
  }

  /** Adds requests that were made elsewhere. Gives how many of them the run did not have yet. */
  addRequests(run: RunRecord, made: readonly DoneRequest[]): number {
    const { meta, seen, requests } = this.tables;
    return this.jobState.writeNow(() => {
      const before = countersOf(this.tables, run.id).commits;
      let commits = before;
      for (const request of made) {
        if (seen.doesExist([run.id, request.fingerprint, request.callback])) continue;
        seen.putSync([run.id, request.fingerprint, request.callback], commits);
        requests.putSync([run.id, commits++], request);
      }
      meta.putSync(['counters', run.id], { arrivals: commits, commits, pending: 0 } satisfies Counters);
      return commits - before;
    });
  }

  historyOf(run: RunRecord): RunHistory {
    return new RunHistory(this.tables, run.id);
  }

  /** As `cache.put`, for a page whose body may change before it is stored. */
  putCopy(run: number, fingerprint: string, response: StoredResponse, request?: RequestRecord): Promise<void> {
    if (packedBodyOf(response) !== undefined) return this.cache.put(run, fingerprint, response, request);
    return (
      this.pages.packer?.put(run, fingerprint, response, request) ??
      this.cache.put(run, fingerprint, { ...response, body: Buffer.from(response.body) }, request)
    );
  }

  /** Each response that a crawl kept, once, in the order of commits. Redirects and 404s are among them. */
  async *responsesOf(crawl: RunRecord): AsyncIterable<StoredResponse> {
    for (const { fingerprint } of listFingerprints(this, crawl)) {
      const response = await this.cache.get(crawl.id, fingerprint);
      if (response !== undefined) yield response;
    }
  }

  /** Resolves once all that is committed is on the disk. */
  async synced(): Promise<void> {
    await Promise.all([this.pages.synced(), this.jobState.synced()]);
  }

  async close(): Promise<void> {
    this.lock?.release();
    // The job state's last commit waits for the pages.
    await this.jobState
      .close()
      .finally(() => this.pages.close())
      .finally(() => this.processes?.leave());
  }

  /** Whatever opens the store may show its URLs. */
  private loadSecrets(): void {
    for (const { id, secretDigests = [] } of this.runs()) {
      addSecrets(secretDigests);
      addSecrets(Array.from(savedNotes(this.tables.notes, id, SECRETS), ([digest]) => digest));
    }
  }

  private upgrade(): void {
    try {
      upgradeFormat(this.folder);
    } catch (error) {
      throw storeError(this.folder, error);
    }
  }

  private secret(): string {
    const { meta } = this.tables;
    const read = (): string | undefined => meta.get('secret') as string | undefined;
    const create = (): string => {
      const secret = read() ?? randomBytes(32).toString('base64url');
      meta.putSync('secret', secret);
      return secret;
    };
    return read() ?? this.jobState.writeNow(create);
  }
}
