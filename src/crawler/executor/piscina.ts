/** Starts piscina's threads. This module loads little, so that a command can start a thread before all else. */
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type * as Library from 'piscina';
import { ownFile } from '../../util/own-files.js';

let spare: Library.Piscina | undefined;

/** A thread takes one `open` and one `close`. If no thread is left for one, piscina starts another. */
function createBalancer(): Library.Piscina['options']['loadBalancer'] {
  const taken = new Set<string>();
  return ({ name }, threads) => {
    if (name === 'run') return threads.toSorted((a, b) => a.currentUsage - b.currentUsage).at(0) ?? null;
    const thread = threads.find(({ id }) => !taken.has(`${name} ${id}`));
    if (thread !== undefined) taken.add(`${name} ${thread.id}`);
    return thread ?? null;
  };
}

function startPiscina(): Library.Piscina {
  const { Piscina } = createRequire(import.meta.url)('piscina') as typeof Library;
  const piscina = new Piscina({
    filename: ownFile('dist/threads/spider.cjs').href,
    name: 'run',
    minThreads: 1,
    idleTimeout: Infinity,
    // The spider's timers and sockets must work between tasks.
    atomics: 'disabled',
    recordTiming: false,
    loadBalancer: createBalancer(),
  });
  // A dead thread is replaced when a task needs it, and never while the pool closes.
  piscina.options.minThreads = 0;
  return piscina;
}

/** A thread takes as long as the command to load weir. It must be taken or dismissed before the process ends. */
export function startSpare(): void {
  // Whoever wants a thread then starts another, and hears what is wrong.
  if (availableParallelism() > 1) spare ??= startPiscina().on('error', () => {});
}

/** Waits until the spare has loaded: to end a thread while it loads a native module can abort the process. */
export function dismissSpare(): void {
  const piscina = spare;
  spare = undefined;
  const destroy = (): Promise<void> | undefined => piscina?.destroy();
  void piscina?.run(null, { name: 'close' }).then(destroy, destroy);
}

/** The spare, if there is one. A thread that starts later finds `workerData`. */
export function takePiscina(maxThreads: number, workerData: unknown): Library.Piscina {
  const piscina = spare ?? startPiscina();
  spare = undefined;
  Object.assign(piscina.options, { maxThreads, workerData });
  return piscina;
}
