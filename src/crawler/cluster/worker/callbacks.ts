import { UsageError, WeirError } from '../../../util/errors.js';
import { differencesOf, type Manifest } from '../../executor/manifest.js';
import type { CallbackTask, Report } from '../protocol.js';
import { type CallEnd, type Opening, type SpiderLocation, SpiderThread } from './spider-thread.js';

const FRUITLESS_THREADS = 3;

export interface CallbacksParts {
  readonly source: SpiderLocation;
  /** The coordinator's. */
  readonly manifest: Manifest;
  readonly opening: Opening;
  readonly report: (report: Extract<Report, { kind: 'note' | 'fields' }>) => void;
}

/** Runs a run's callbacks, always with the coordinator's code, on a thread that is replaced when it dies. */
export class Callbacks {
  private ready: Promise<unknown> = Promise.resolve();
  private fruitless: number = 0;
  private isClosed: boolean = false;

  /** `thread` was started while the worker waited. */
  constructor(
    private readonly parts: CallbacksParts,
    private thread: SpiderThread,
  ) {}

  async open(): Promise<void> {
    const early = await this.thread.manifest().catch(() => ({}));
    // The files may have been brought up to date since.
    if (this.thread.isDead || differencesOf(early, this.parts.manifest).length > 0) this.replace();
    await this.openThread();
  }

  async call(call: CallbackTask): Promise<CallEnd | undefined> {
    while (!this.isClosed) {
      await this.ready;
      const { thread } = this;
      const end = await thread.call(call);
      if (end !== undefined) return end;
      if (thread === this.thread) this.ready = this.revive();
    }
    return undefined;
  }

  close(): Promise<void> {
    this.isClosed = true;
    return this.thread.close();
  }

  private async revive(): Promise<void> {
    if (this.isClosed) return;
    this.fruitless = this.thread.hasBegunAny ? 0 : this.fruitless + 1;
    if (this.fruitless >= FRUITLESS_THREADS)
      throw new WeirError("The spider's code keeps ending its thread before any callback runs.");
    this.replace();
    await this.openThread();
  }

  private replace(): void {
    if (this.isClosed) return;
    void this.thread.close();
    this.thread = new SpiderThread(this.parts.source);
  }

  private async openThread(): Promise<void> {
    const { source, manifest, opening, report } = this.parts;
    const { thread } = this;
    const differences = differencesOf(await thread.manifest(), manifest);
    if (differences.length > 0)
      throw new UsageError(
        `The worker is refused, because it has different code for "${source.name}" than the coordinator: ` +
          `${differences.join('; ')}. Put the same files on both machines.`,
      );
    thread.onFields = (changed) => report({ kind: 'fields', changed });
    thread.onNote = (line) => report({ kind: 'note', line });
    thread.onDeath = (cause) =>
      report({ kind: 'note', line: `The spider's thread has ended, and will be started again: ${cause}` });
    await thread.open(opening);
  }
}
