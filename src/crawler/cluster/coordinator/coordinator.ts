/** Makes a run the coordinator of the workers at a Redis URL: the engine's downloader and executor become remote ones. */
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { WeirError } from '../../../util/errors.js';
import type { ExchangeOptions } from '../../downloader/downloader.js';
import { type Connect, type Job, readDeclarations, type Remote } from '../../engine/job.js';
import { manifestOf } from '../../executor/manifest.js';
import type { LoadedSpider } from '../../executor/project.js';
import type { DownloadRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import type { SlotLease } from '../../scheduler/slot-lease.js';
import { hasOwnBlockTest } from '../../spider/spider.js';
import { ensureStoreId } from '../../storage/outside-keyv.js';
import type { PageCache } from '../../storage/page-cache.js';
import { parseAddress } from '../address.js';
import { RedisConnection } from '../connection.js';
import { CoordinatorLock, isRunning, type LockHolder } from '../coordinator-lock.js';
import { grantDurationMs, HEARTBEAT_MS, lockDurationMs } from '../protocol.js';
import { checkFitForCluster, type RunConfig, sharedSettings } from '../settings.js';
import { sessionKey } from '../shared-pages.js';
import { RemoteDownloader } from './remote-downloader.js';
import { RemoteExecutor } from './remote-executor.js';
import { TaskQueue } from './task-queue.js';
import { WorkerRegistry } from './worker-registry.js';

/** The workers of a killed coordinator have dropped its downloads by then. */
const SETTLING_MS = 4 * HEARTBEAT_MS;
const HEARTBEATS_PER_CHECK = 7;
const LEAST_FAILOVER_MS = 3000;
const FAREWELL_MS = 5000;
const FIRST_LONELY_NOTE_MS = 1500;
const LONELY_NOTE_MS = 60_000;

/** Call it as soon as the spider is loaded. */
export async function connectorFor(url: string, loaded: LoadedSpider): Promise<Connect> {
  const address = parseAddress(url);
  checkFitForCluster(loaded);
  const manifest = await manifestOf(loaded.file);
  return async (job, kind, store) => {
    const { args, settings, signals } = job;
    // A mistake in the spider must not reach the workers.
    readDeclarations(loaded, settings);
    const sharesPages = kind === 'crawl' && settings.pageStore !== null && settings.cache !== 'off';
    const storeId = sharesPages ? ensureStoreId(store.folder) : undefined;
    const config = { kind, manifest, args, settings: sharedSettings(settings), storeId };
    const connection = await RedisConnection.open(address, settings.ca, (line) => signals.emit('note', line));
    const coordinator = new Coordinator(job, connection, config, store.cache);
    await coordinator.open().catch(async (error: unknown) => {
      await coordinator.close();
      throw error instanceof WeirError ? error : new WeirError(connection.describeRefusal(error));
    });
    return coordinator;
  };
}

class Coordinator implements Remote {
  readonly executor: RemoteExecutor;
  private readonly session: string = randomBytes(6).toString('hex');
  private readonly lock: CoordinatorLock;
  private readonly tasks: TaskQueue;
  private readonly downloader: RemoteDownloader;
  private readonly workers: WorkerRegistry;
  /** The spider has code that runs here, and may change a page or keep it from its callback. */
  private readonly testsPages: boolean;
  private state: 'running' | 'ending' | 'closed' = 'closed';
  private ticker: NodeJS.Timeout | undefined;
  private renewal: Promise<void> | undefined;
  private renewals: number = 0;
  private lonelyNoteAt: number = performance.now() + FIRST_LONELY_NOTE_MS;
  private readonly abandon: () => void = () => this.tasks.abandon();

  constructor(
    private readonly job: Job,
    private readonly connection: RedisConnection,
    private readonly config: RunConfig,
    private readonly cache: PageCache,
  ) {
    const { loaded, settings, signals } = job;
    const { spider } = loaded;
    this.testsPages = spider.middleware.length > 0 || spider.isLoggedOut !== undefined || hasOwnBlockTest(spider);
    this.lock = new CoordinatorLock(connection.redis, spider.name);
    this.tasks = new TaskQueue(connection, this.lock.prefix(this.session), () => void signals.emit('wake'));
    this.executor = new RemoteExecutor(this.tasks, spider, cache.bodies);
    this.downloader = new RemoteDownloader(this.tasks, this.executor, (request) => grantDurationMs(settings, request));
    this.workers = new WorkerRegistry(lockDurationMs(settings), (line) => signals.emit('note', line));
    this.tasks.on('report', (worker, report) => {
      this.workers.hear(worker, report, !this.tasks.isStopping);
      this.tasks.setSlots(this.workers.slots);
    });
  }

  get room(): number {
    return this.tasks.freeSlots + this.downloader.size;
  }

  async open(): Promise<void> {
    const { connection, lock, session } = this;
    // A lock that nobody renews expires by itself.
    for (let before: LockHolder | undefined; !(await lock.hold(session, this.config)); await sleep(HEARTBEAT_MS)) {
      const holder = await lock.readHolder();
      if (isRunning(before, holder)) throw this.buildRivalError();
      before = holder;
    }
    // Before the lock is renewed, which is when workers join.
    if (this.sessionKey !== undefined) await this.cache.bytes.set(this.sessionKey, Buffer.from(session));
    connection.keepAlive();
    this.state = 'running';
    this.ticker = setInterval(() => this.tick(), HEARTBEAT_MS);
    // What a killed coordinator left.
    if ((await connection.sweep(lock.prefix(), lock.prefix(session))) > 0) await sleep(SETTLING_MS);
  }

  fetch(request: DownloadRequest, options: ExchangeOptions, lease: SlotLease): Promise<StoredResponse> {
    options.signal?.addEventListener('abort', this.abandon);
    return this.downloader.fetch(request, options, lease, this.testsPages ? undefined : lease.request);
  }

  drain(): void {
    this.tasks.stop();
  }

  async finish(): Promise<string[]> {
    this.tasks.abandon();
    if (this.state === 'running') {
      this.state = 'ending';
      const end = performance.now() + FAREWELL_MS;
      await this.connection.briefly(() => this.lock.hold(this.session, this.config, true));
      // A worker that saw the run before it ended has sent its first heartbeat by now, and is then heard.
      await sleep(HEARTBEAT_MS);
      while (this.workers.size > 0 && this.state === 'ending' && performance.now() < end) await sleep(10);
    }
    return [...this.workers.changedFields];
  }

  /** Leaves nothing in Redis. */
  async close(): Promise<void> {
    const { connection, lock, session } = this;
    // A page store that has failed has stopped the run already.
    if (this.state !== 'closed' && this.sessionKey !== undefined)
      await this.cache.bytes.delete(this.sessionKey).catch(() => {});
    await this.finish();
    this.state = 'closed';
    clearInterval(this.ticker);
    await connection.briefly(async () => this.renewal?.then(() => lock.release(session)) ?? lock.release(session));
    await this.tasks.close();
    await connection.sweep(lock.prefix(session));
    connection.close();
  }

  private get sessionKey(): string | undefined {
    return this.config.storeId === undefined ? undefined : sessionKey(this.job.loaded.spider.name);
  }

  private tick(): void {
    const { tasks, workers, connection, job } = this;
    if (this.state === 'closed') return;
    // Nobody can be heard while Redis doesn't answer, but a run that is stopping doesn't wait for it.
    if (this.renewal === undefined || tasks.isStopping) workers.countSilence(HEARTBEAT_MS);
    this.renewal ??= this.renew()
      .catch(connection.complain)
      .finally(() => (this.renewal = undefined));
    tasks.setSlots(workers.slots);
    const now = performance.now();
    if (now - (connection.readOnlySince ?? now) > Math.max(job.settings.timeoutMs, LEAST_FAILOVER_MS)) {
      const advice = 'Give --cluster an address that leads to the master.';
      this.fail(
        new WeirError(
          `Redis at ${connection.label} is still a read-only replica after timeoutMs (READONLY). ${advice}`,
        ),
      );
    }
    if (workers.size > 0) this.lonelyNoteAt = 0;
    else if (tasks.isStopping) tasks.abandon();
    else if (now >= this.lonelyNoteAt) {
      this.lonelyNoteAt = now + LONELY_NOTE_MS;
      const command = `weir worker ${job.loaded.spider.name} --cluster ${connection.label}`;
      job.signals.emit('note', `No workers are running. Waiting for one: ${command}`);
    }
  }

  private async renew(): Promise<void> {
    if (!(await this.lock.hold(this.session, this.config, this.state !== 'running')))
      return this.fail(this.buildRivalError());
    await this.tasks.trimEvents();
    if (++this.renewals % HEARTBEATS_PER_CHECK === 0) await this.tasks.findLostJobs();
  }

  private fail(error: WeirError): void {
    if (this.state === 'running') this.job.signals.emit('fault', error);
    this.state = 'closed';
    this.tasks.abandon();
  }

  private buildRivalError(): WeirError {
    return new WeirError(
      `Another coordinator is running "${this.job.loaded.spider.name}" on ${this.connection.label}. Wait for it to end, ` +
        'or give this one and its workers another database, such as /1 at the end of the URL.',
    );
  }
}
