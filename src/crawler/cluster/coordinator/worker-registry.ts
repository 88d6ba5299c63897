import type { WorkerReport } from '../protocol.js';

/** The workers of one run, by their heartbeats. What becomes of a silent one's tasks is for BullMQ's locks to say. */
export class WorkerRegistry {
  /** The spider's fields and variables that callbacks have changed. */
  readonly changedFields: Set<string> = new Set();
  private readonly workers: Map<string, { slots: number; silentMs: number; hasJoined: boolean }> = new Map();

  constructor(
    private readonly patienceMs: number,
    private readonly onNote: (line: string) => void,
  ) {}

  get size(): number {
    return this.workers.size;
  }

  /** How many tasks each takes at once, but for those that take none. */
  get slots(): number[] {
    return Array.from(this.workers.values(), ({ slots }) => slots).filter((slots) => slots > 0);
  }

  hear(id: string, report: WorkerReport, isRunning: boolean): void {
    const name = describeWorker(id);
    if (report.kind === 'note') return this.onNote(`${name}: ${report.line}`);
    if (report.kind === 'heartbeat') {
      const { slots } = report;
      const hadJoined = this.workers.get(id)?.hasJoined ?? false;
      if (slots > 0 && !hadJoined) this.onNote(`${name} has joined.`);
      return void this.workers.set(id, { slots, silentMs: 0, hasJoined: hadJoined || slots > 0 });
    }
    this.workers.delete(id);
    for (const field of report.changedFields) this.changedFields.add(field);
    if (report.problem !== undefined) this.onNote(`${name} has stopped. ${report.problem}`);
    else if (isRunning) this.onNote(`${name} has left.`);
  }

  /** Counts time in which the workers could have been heard. */
  countSilence(ms: number): void {
    for (const [id, worker] of this.workers) {
      worker.silentMs += ms;
      if (worker.silentMs <= this.patienceMs) continue;
      this.workers.delete(id);
      const seconds = Math.round(worker.silentMs / 1000);
      this.onNote(`${describeWorker(id)} has been silent for ${seconds} s. What it was doing will be done again.`);
    }
  }
}

/** By its host and process, without the random end of its id. */
const describeWorker = (id: string): string => `Worker ${id.replace(/-\w+$/, '')}`;
