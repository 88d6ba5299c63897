import PQueue from 'p-queue';
import type { Claim, Clock, Fetcher, Ledger, Runner, Sink } from '../model/seams.js';
import { failed, type Failure, FetchError, type Outcome, type Visit } from '../model/visit.js';
import { redirectOutcome } from './redirects.js';
import { type Pace, Scheduler } from './scheduler.js';
import { Summary } from './summary.js';

const START_BATCH = 1000;

export interface EngineParts {
  readonly ledger: Ledger;
  readonly fetch: Fetcher;
  readonly runner: Runner;
  readonly sinks: readonly Sink[];
  readonly pace: Pace & { readonly concurrency: number };
  readonly clock: Clock;
  readonly onFailure: (failure: Failure) => void;
}

/** The loop of every run: claim a visit, fetch its page, run its callback, commit the outcome. */
export class Engine {
  private readonly summary: Summary = new Summary();
  private readonly scheduler: Scheduler;
  /** Holds only work that may start now. What waits is on disk. */
  private readonly inFlight: PQueue;
  private stoppedBy: { readonly error: unknown } | undefined;

  constructor(private readonly parts: EngineParts) {
    this.scheduler = new Scheduler(parts.ledger, parts.pace, parts.clock);
    this.inFlight = new PQueue({ concurrency: parts.pace.concurrency });
  }

  async run(starts: AsyncIterable<Visit>): Promise<Summary> {
    await this.seed(starts);
    while (this.stoppedBy === undefined) {
      const next = this.inFlight.pending < this.inFlight.concurrency ? this.scheduler.next() : Infinity;
      if (typeof next !== 'number') void this.inFlight.add(() => this.process(next));
      else if (next === Infinity && this.inFlight.pending === 0) return this.summary;
      else await this.changeOrTimeout(next);
    }
    await this.inFlight.onIdle();
    throw this.stoppedBy.error;
  }

  private async seed(starts: AsyncIterable<Visit>): Promise<void> {
    const batch: Visit[] = [];
    for await (const visit of starts) {
      if (batch.push(visit) === START_BATCH) this.scheduler.wake(await this.parts.ledger.offer(batch.splice(0)));
    }
    this.scheduler.wake(await this.parts.ledger.offer(batch));
  }

  private changeOrTimeout(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const finish = (): void => {
        cancel?.();
        this.inFlight.off('next', finish);
        resolve();
      };
      const cancel = ms === Infinity ? undefined : this.parts.clock.after(ms, finish);
      this.inFlight.on('next', finish);
    });
  }

  private async process(claim: Claim): Promise<void> {
    const { ledger, sinks, onFailure } = this.parts;
    try {
      const outcome = await this.outcomeOf(claim.visit);
      this.scheduler.wake(await ledger.commit(claim, outcome));
      this.summary.items += outcome.items.length;
      if (outcome.items.length > 0) for (const sink of sinks) sink.write(outcome.items);
      if (outcome.failure !== undefined) {
        this.summary.failures[outcome.failure.kind]++;
        onFailure(outcome.failure);
      }
    } catch (error) {
      this.stoppedBy ??= { error };
    } finally {
      this.scheduler.release(claim);
    }
  }

  private async outcomeOf(visit: Visit): Promise<Outcome> {
    const { url } = visit;
    try {
      const snapshot = await this.parts.fetch(visit);
      const { status } = snapshot;
      if (status < 200 || status > 299)
        return redirectOutcome(visit, snapshot) ?? failed({ kind: 'status', url, message: `HTTP ${status}` });
      this.summary.pages++;
      return await this.parts.runner.run(visit, snapshot);
    } catch (error) {
      if (error instanceof FetchError) return failed({ kind: error.kind, url, message: error.message });
      throw error;
    }
  }
}
