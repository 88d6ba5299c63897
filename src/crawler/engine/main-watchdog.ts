/** What becomes of a run whose code is stuck on the main thread. */
import { WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { printable } from '../../util/printable.js';
import { INTERRUPTED_STATUS } from '../../util/stop-signals.js';
import { exitNow } from '../executor/heartbeat.js';
import { RAISE_ADVICE, type Spin, Watchdog } from '../executor/watchdog.js';
import { Postponed } from '../model/errors.js';
import type { RunStart } from '../spider/run.js';
import type { Job } from './job.js';

function spinMessage({ description, call, isSignalled }: Spin, kind: RunStart['kind']): string {
  if (isSignalled) return `${description}, so the ${kind} stops at once.`;
  const skips = kind === 'crawl' && call !== undefined;
  const resume = skips ? ' A resume gives up on that page, unless the spider or the limit has changed.' : '';
  return `${description}, so the ${kind} stops.${resume} ${RAISE_ADVICE}`;
}

/** Code that spins on the main thread ends only with the process. What is committed is safe, as after a kill. */
function watchdogFor({ loaded, settings, signals, signal, onFatal }: Job, kind: RunStart['kind']): Watchdog {
  const exit = (message: string, status: number): never => {
    if (onFatal === undefined) process.stderr.write(`${printable(maskSecrets(message))}\n`);
    else onFatal(new WeirError(message));
    return exitNow(status);
  };
  return new Watchdog({
    loaded,
    timeoutMs: settings.callbackTimeoutMs,
    onNote: (line) => signals.emit('note', line),
    onSpin: (spin) => exit(spinMessage(spin, kind), spin.isSignalled ? INTERRUPTED_STATUS : 1),
    onStranded: onFatal && (() => exit("The spider's code awaits a promise that can never settle.", 1)),
    stop: { signal, error: new Postponed() },
  });
}

export function withWatchdog<Result>(
  job: Job,
  kind: RunStart['kind'],
  perform: (watchdog: Watchdog) => Promise<Result>,
): Promise<Result> {
  const watchdog = watchdogFor(job, kind);
  return perform(watchdog).finally(() => watchdog.close());
}
