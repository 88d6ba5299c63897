import { setImmediate } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import type { Board } from '../board.js';
import type { Link } from '../link.js';
import type { Assignment, TaskBatch } from '../protocol.js';

const BATCH_BYTES = 1024 * 1024;
/** A job may hold cookies and a password, so nothing keeps it once it is taken. */
const JOB_OPTIONS = { removeOnComplete: true, removeOnFail: true };

function weightOf({ work }: Assignment): number {
  if ('page' in work) return work.page.base64.length;
  const body = 'order' in work ? work.order.body : null;
  return (typeof body === 'string' ? body : (body?.base64 ?? '')).length;
}

/** Carries assignments to one worker, by its own BullMQ queue. Those that gather during one job go in the next. */
export class Courier {
  private readonly queue: Queue<TaskBatch>;
  private readonly gathered: Assignment[] = [];
  private batches: number = 0;
  private pumping: Promise<void> | undefined;

  constructor(
    private readonly link: Link,
    private readonly names: ReturnType<Board['queueOf']>,
  ) {
    const options = { prefix: names.prefix, defaultJobOptions: JOB_OPTIONS, streams: { events: { maxLen: 1 } } };
    this.queue = new link.bullmq.Queue<TaskBatch>(names.name, { ...link.queueOptions, ...options });
    this.queue.on('error', (error) => link.complain(error));
  }

  carry(assignment: Assignment): void {
    this.gathered.push(assignment);
    this.pumping ??= this.pump();
  }

  /** Removes the queue, and gives the ids of the assignments that the worker surely never saw. */
  async close(): Promise<Set<number>> {
    const unsent = this.gathered.splice(0);
    const waiting = await this.link.briefly(async () => {
      await this.pumping;
      const jobs = await this.queue.getWaiting();
      // In a large database the sweep may not get to them in time.
      await this.queue.drain();
      return jobs;
    });
    await this.link.briefly(() => this.queue.close());
    await this.link.sweep(this.names.keys);
    return new Set([...unsent, ...(waiting ?? []).flatMap(({ data }) => data.assignments)].map(({ id }) => id));
  }

  private async pump(): Promise<void> {
    await setImmediate();
    while (this.gathered.length > 0) {
      let bytes = 0;
      const end = this.gathered.findIndex((each, index) => (bytes += weightOf(each)) > BATCH_BYTES && index > 0);
      const assignments = this.gathered.splice(0, end === -1 ? Infinity : end);
      // What doesn't arrive is not begun in time, and is then assigned again.
      await this.queue
        .add('work', { number: ++this.batches, assignments })
        .catch((error: unknown) => this.link.complain(error));
    }
    this.pumping = undefined;
  }
}
