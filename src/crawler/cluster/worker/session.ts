import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../util/errors.js';
import type { LoadedSpider } from '../../executor/project.js';
import { ThreadPool } from '../../executor/thread-pool.js';
import type { Settings } from '../../spider/settings.js';
import type { PageStore } from '../../storage/settings.js';
import type { RedisConnection } from '../connection.js';
import type { CoordinatorLock } from '../coordinator-lock.js';
import { HEARTBEAT_MS, lockDurationMs } from '../protocol.js';
import type { RunConfig } from '../settings.js';
import { SharedPages } from '../shared-pages.js';
import { WorkerChannel } from './channel.js';
import { JobRunner } from './job-runner.js';
import { TaskProcessor } from './task-processor.js';

/** A coordinator that is merely busy lets its lock expire too. */
const MAX_ABSENCES = 60_000 / HEARTBEAT_MS;
const STOPPED = 'Stopped.';

export interface SessionParts {
  readonly connection: RedisConnection;
  readonly lock: CoordinatorLock;
  readonly session: string;
  readonly config: RunConfig;
  readonly settings: Settings;
  readonly loaded: LoadedSpider;
  /** As this machine has it. */
  readonly pageStore: PageStore | null;
  readonly onNote: (line: string) => void;
}

/** A worker's service to one coordinator: a BullMQ worker on its queue, and a new copy of the spider. */
export class WorkerSession {
  private readonly channel: WorkerChannel;
  private readonly pool: ThreadPool;
  private readonly sharedPages: SharedPages | undefined;
  private readonly processor: TaskProcessor;
  private readonly runner: JobRunner;
  private end!: (why: string) => void;
  private readonly ended: Promise<string> = new Promise((resolve) => (this.end = resolve));
  private fault: { readonly error: unknown } | undefined;
  private state: 'starting' | 'working' | 'stopping' | 'over' = 'starting';

  constructor(private readonly parts: SessionParts) {
    const { connection, lock, session, config, settings, loaded, pageStore } = parts;
    const [prefix, lockDuration] = [lock.prefix(session), lockDurationMs(settings)];
    this.channel = new WorkerChannel(connection, prefix, lockDuration);
    const onNote = (line: string): void => {
      parts.onNote(line);
      void this.channel.report({ kind: 'note', line });
    };
    const onDeath = (cause: string): void =>
      onNote(`The spider's thread has ended, and will be started again: ${cause}`);
    this.pool = new ThreadPool({ ...config, loaded, settings }, { size: 1, overlaps: true, onNote, onDeath });
    const { storeId } = config;
    this.sharedPages =
      storeId === undefined
        ? undefined
        : new SharedPages({ pageStore, storeId, spider: loaded.spider.name, session, onNote });
    this.processor = new TaskProcessor(
      settings,
      this.pool,
      this.channel,
      (error) => this.fail(error),
      this.sharedPages,
    );
    const process = this.processor.process.bind(this.processor);
    const { concurrency } = settings;
    this.runner = new JobRunner({ connection, prefix, channel: this.channel, concurrency, lockDuration, process });
  }

  /** Takes no more jobs, and ends once those that it has are done. */
  stop(): void {
    if (this.state === 'over') return;
    this.state = 'stopping';
    void this.runner.stop().then(() => this.end(STOPPED));
  }

  /** Throws if the worker is unfit to go on, once the coordinator has been told why. */
  async run(): Promise<void> {
    const { connection, lock, session, onNote } = this.parts;
    void this.watchCoordinator();
    Promise.all([this.pool.open(), this.sharedPages?.open()]).then(
      () => this.state === 'starting' && this.join(),
      (error: unknown) => this.state === 'starting' && this.fail(error),
    );
    const why = await this.ended;
    this.state = 'stopping';
    const closed = this.runner.close();
    await Promise.all([connection.briefly(() => closed), this.processor.close()]);
    const changedFields = await this.pool.close().catch((error: unknown) => (this.fail(error), []));
    this.state = 'over';
    await connection.briefly(async () => {
      await this.channel.report({ kind: 'left', changedFields, problem: this.fault && messageOf(this.fault.error) });
      // Otherwise the coordinator clears up, after it has let go of the lock.
      if (why !== STOPPED && (await lock.readHolder())?.session !== session)
        await connection.sweep(lock.prefix(session));
    });
    await Promise.all([this.channel.close(), this.sharedPages?.close()]);
    if (this.fault !== undefined) throw this.fault.error;
    onNote(`${why} Downloads here: ${this.processor.downloads}. Callbacks: ${this.processor.calls}.`);
  }

  private fail(error: unknown): void {
    this.fault ??= { error };
    this.stop();
  }

  private join(): void {
    const { config, loaded, onNote } = this.parts;
    this.state = 'working';
    this.runner.run().catch((error: unknown) => this.fail(error));
    void this.sendHeartbeat();
    onNote(`Joined a ${config.kind} of "${loaded.spider.name}", taking ${this.runner.slots} at a time.`);
  }

  /** While Redis is down no read ends, so that doesn't count as the coordinator's absence. */
  private async watchCoordinator(): Promise<void> {
    const { connection, lock, session } = this.parts;
    // One that has gone before it could hear of this worker is not waited for.
    for (let absences = MAX_ABSENCES; this.state !== 'over'; await sleep(HEARTBEAT_MS)) {
      await this.sendHeartbeat();
      const holder = await lock.readHolder().catch(connection.complain);
      absences = holder === undefined ? absences + 1 : 0;
      if (absences > MAX_ABSENCES) this.end('The coordinator has gone.');
      if (holder === undefined) continue;
      if (holder.session !== session) this.end('Another coordinator has taken over.');
      else if (holder.hasEnded) this.end('The run has ended.');
      else this.channel.coordinatorUntil = holder.heldUntil;
    }
  }

  private sendHeartbeat(): Promise<void> {
    return this.channel.report({ kind: 'heartbeat', slots: this.runner.slots });
  }
}
