import type { Job } from '../crawl/job.js';
import { WeirError } from '../model/errors.js';
import type { LoadedSpider } from '../runner/project.js';
import { exitWhileBlocked, Heartbeat } from '../runner/thread-heartbeat.js';
import type { Performer, Task } from './task.js';

const NAME_AFTER_MS = 5000;
/** At an interruption, a callback that has run for this long may be the reason. */
const SUSPECT_AFTER_MS = 1000;

export function describeTask({ spider }: LoadedSpider, { claim: { visit }, source }: Task): string {
  const method = 'failure' in source ? (visit.onError ?? 'onError') : visit.callback;
  return `${spider.constructor.name}.${method} on ${visit.url}`;
}

/** Names a callback that takes long, and stops the reparse once one passes `callbackTimeoutMs`. */
export class StuckWatch {
  private sightings: Map<Task, { readonly since: number; nameAfterMs: number }> = new Map();
  private readonly heartbeat: Heartbeat;

  constructor(
    private readonly job: Job,
    private readonly performer: Performer,
    private readonly onError: (error: Error) => void,
  ) {
    this.heartbeat = new Heartbeat((isBlocked) => this.look(isBlocked), { outlastsBlocking: !performer.runsAhead });
  }

  async close(): Promise<void> {
    const now = performance.now();
    for (const task of this.job.signal.aborted ? this.performer.running() : []) {
      const ms = now - (this.sightings.get(task)?.since ?? now);
      if (ms >= SUSPECT_AFTER_MS) this.job.observer.note(`${this.describe(task, ms)}.`);
    }
    await this.heartbeat.stop();
  }

  private describe(task: Task, ms: number): string {
    return `${describeTask(this.job.loaded, task)} seems stuck: it has run for ${(ms / 1000).toFixed(1)} s`;
  }

  private look(isBlocked: boolean): void {
    const { observer, settings } = this.job;
    const now = performance.now();
    const firstSighting = { since: now, nameAfterMs: NAME_AFTER_MS };
    this.sightings = new Map(
      this.performer.running().map((task) => [task, this.sightings.get(task) ?? { ...firstSighting }]),
    );
    for (const [task, sighting] of this.sightings) {
      const ms = now - sighting.since;
      if (ms >= (settings.callbackTimeoutMs ?? Infinity)) return this.giveUp(task, ms, isBlocked);
      if (ms < sighting.nameAfterMs) continue;
      sighting.nameAfterMs *= 4;
      observer.note(`${this.describe(task, ms)}. Ctrl-C stops the reparse.`);
    }
  }

  private giveUp(task: Task, ms: number, isBlocked: boolean): void {
    const message = `${this.describe(task, ms)}, so the reparse stops. If it needs longer, raise callbackTimeoutMs.`;
    if (!isBlocked) return this.onError(new WeirError(message));
    // Files are written at the end, so they need no closing.
    this.job.observer.note(message);
    exitWhileBlocked(1);
  }
}
