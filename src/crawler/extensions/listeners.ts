/** Passes the engine's signals on to the listeners of a spider and its extensions. */
import { messageOf } from '../../util/errors.js';
import { maskSecrets, maskStrings } from '../../util/masking.js';
import { didYouMean } from '../../util/nearest.js';
import { within } from '../../util/timeouts.js';
import type { RunEvents, RunInfo, RunOutcome, RunSignals } from '../model/run-signals.js';
import type { Signals } from '../model/signals.js';

type Listener = (...facts: unknown[]) => unknown;

const NAMES: readonly (keyof RunEvents)[] = ['runStarted', 'pageScraped', 'itemScraped', 'requestFailed', 'runEnded'];
const ERRORS_SHOWN = 3;

export class Listeners {
  /** What users' code is given. */
  readonly signals: RunSignals = { on: (name, listener) => (this.add(name, listener), this.signals) };
  private readonly byName: Map<keyof RunEvents, Listener[]> = new Map();
  private readonly pending: Set<Promise<unknown>> = new Set();
  private run: RunInfo | undefined;
  private errors: number = 0;

  constructor(private readonly engine: Signals) {
    engine.on('runStarted', ({ id, spider, kind }, isResumed) => {
      const run = (this.run = { spider, run: id, kind, isResumed });
      this.emit('runStarted', () => [{ ...run }]);
    });
    engine.on('failure', (failure) => this.emit('requestFailed', () => [maskStrings(failure)]));
  }

  /** Tells of the end of a run that has started, and waits for the async listeners. */
  async end(ending: Pick<RunOutcome, 'summary' | 'error'>, timeoutMs: number | null): Promise<void> {
    const { run } = this;
    if (run !== undefined) this.emit('runEnded', () => [{ ...run, ...ending }]);
    const ended = Promise.all(this.pending);
    if (this.pending.size > 0) await (timeoutMs === null ? ended : within(timeoutMs, ended));
    if (this.pending.size > 0) this.engine.emit('note', 'A listener has not ended within callbackTimeoutMs.');
    if (this.errors > ERRORS_SHOWN) this.engine.emit('note', `Listeners failed ${this.errors} times in all.`);
  }

  private add(name: keyof RunEvents, listener: unknown): void {
    if (!NAMES.includes(name))
      throw new TypeError(
        `There is no signal "${name}".${didYouMean(name, NAMES)} The signals are ${NAMES.join(', ')}.`,
      );
    if (typeof listener !== 'function') throw new TypeError(`The listener to ${name} must be a function.`);
    const watchesPages = (): boolean => this.byName.has('pageScraped') || this.byName.has('itemScraped');
    const wasWatching = watchesPages();
    this.byName.set(name, [...(this.byName.get(name) ?? []), listener as Listener]);
    if (!wasWatching && watchesPages()) this.watchPages();
  }

  private watchPages(): void {
    this.engine.on('committing', ({ request }, { isPage, items }) => {
      const url = maskSecrets(request.url);
      if (isPage === true) this.emit('pageScraped', () => [{ url, callback: request.callback, items: items.length }]);
      for (const json of items) this.emit('itemScraped', () => [JSON.parse(json) as Record<string, unknown>, { url }]);
    });
  }

  /** Each listener gets facts of its own, which it may change. */
  private emit<Name extends keyof RunEvents>(name: Name, createFacts: () => RunEvents[Name]): void {
    const onError = (error: unknown): void => {
      if (++this.errors <= ERRORS_SHOWN) this.engine.emit('note', `A listener to ${name} failed: ${messageOf(error)}`);
    };
    for (const listener of this.byName.get(name) ?? []) {
      try {
        const result = listener(...createFacts());
        if (result === undefined) continue;
        const settled: Promise<unknown> = Promise.resolve(result)
          .catch(onError)
          .finally(() => this.pending.delete(settled));
        this.pending.add(settled);
      } catch (error) {
        onError(error);
      }
    }
  }
}
