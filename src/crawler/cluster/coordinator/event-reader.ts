import type { QueueEvents, QueueEventsListener } from 'bullmq';
import { type RedisConnection, SILENT_SOCKET_MS } from '../connection.js';
import { QUEUE_NAME, type TaskMessage, type WorkerReport } from '../protocol.js';

const NOT_TAKEN = 'Redis did not take its result';

interface CustomEvents extends QueueEventsListener {
  report: (event: { worker: string; json: string }, id: string) => void;
  messages: (event: { worker: string; json: string }, id: string) => void;
  missing: (event: { json: string }, id: string) => void;
}

export interface EventListeners {
  readonly onMessages: (worker: string, messages: readonly TaskMessage[]) => void;
  readonly onReport: (worker: string, report: WorkerReport) => void;
  /** `cause` is why a task of the job that has no result by now will get none. */
  readonly onJobEnd: (jobId: string, cause: string) => void;
}

/** Reads the queue's events, in their order, across reconnections. */
export class EventReader {
  /** The events up to this one have been read. */
  lastEventId: string = '0';
  private events: QueueEvents;
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly connection: RedisConnection,
    private readonly prefix: string,
    private readonly listeners: EventListeners,
  ) {
    this.events = this.listen();
    connection.redis.on('ready', this.listenAgain);
  }

  close(): void {
    this.connection.redis.off('ready', this.listenAgain);
    this.events.close().catch(() => {});
  }

  /** An event's id is a time by its server's clock, so after a failover the last one that was read means nothing. */
  private readonly listenAgain = (): void => {
    this.events.close().catch(() => {});
    this.lastEventId = '0';
    this.events = this.listen();
  };

  private listen(): QueueEvents {
    const { connection, prefix } = this;
    const { onMessages, onReport, onJobEnd } = this.listeners;
    const options = { ...connection.queueOptions(prefix), lastEventId: '0', blockingTimeout: SILENT_SOCKET_MS - 5000 };
    const endJobs = (ids: readonly string[], cause: string): void =>
      this.inTurn(() => ids.forEach((id) => onJobEnd(id, cause)));
    return new connection.bullmq.QueueEvents(QUEUE_NAME, options)
      .on('error', connection.complain)
      .on<CustomEvents, 'messages'>('messages', ({ worker, json }) =>
        this.inTurn(() => onMessages(worker, JSON.parse(json) as TaskMessage[])),
      )
      .on('completed', ({ jobId }) => endJobs([jobId], NOT_TAKEN))
      .on('stalled', ({ jobId }) => endJobs([jobId], 'its worker fell silent'))
      .on('failed', ({ jobId }) => endJobs([jobId], NOT_TAKEN))
      .on<CustomEvents, 'missing'>('missing', ({ json }) => endJobs(JSON.parse(json) as string[], 'Redis lost it'))
      .on<CustomEvents, 'report'>('report', ({ worker, json }, id) => {
        this.lastEventId = id;
        this.inTurn(() => onReport(worker, JSON.parse(json) as WorkerReport));
      });
  }

  /**
   * One read may bring a thousand pages. Each event's pages go as far as they can before the next event is parsed, so
   * that they are still in the processor's cache. The event loop doesn't turn in between.
   */
  private inTurn(handle: () => void): void {
    const handled = this.lastTurn.then(handle).catch(this.connection.complain);
    this.lastTurn = handled.then(() => new Promise((resolve) => process.nextTick(resolve)));
  }
}
