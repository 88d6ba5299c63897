/** The code that tells, from inside a tab, what its scripts have yet to do. */

/** A timer that fires once is waited for if it is shorter than this. */
export const MAX_TIMER_MS: number = 10_000;
/** One that repeats is waited for up to this period. */
const MAX_PERIOD_MS = 3000;
/** A longer one ends a session or refreshes a token, and builds no page. */
const MAX_NOTABLE_MS = 60_000;

export interface PendingWork {
  /** Until the next thing that happens once: a timer, or a worker's answer, which is always due. */
  readonly dueInMs?: number;
  /** Something runs again and again with nothing to show for it, or can stop itself, so it may be awaiting content. */
  readonly isPolling?: boolean;
  /** With a loop that redraws the page at each run, as a clock or a carousel does: how much the page holds. */
  readonly redrawnSize?: number;
  /** One piece of the work, for a notice. */
  readonly example?: string;
}

/** Defines `pendingWork()`. It runs in each frame, before the page's own scripts. */
export const TRACK_WORK: string = `
  const now = performance.now.bind(performance);
  const waiting = new Map();
  // A loop made of setTimeout or requestAnimationFrame has a new id at each run, and the same code and period.
  const loops = new Map();
  let lastRun;
  const wrap = (owner, name, apply) => owner?.[name] && (owner[name] = new Proxy(owner[name], { apply }));

  for (const [start, stop, family] of [
    ['setTimeout', 'clearTimeout', 'timer'],
    ['setInterval', 'clearInterval', 'timer'],
    ['requestAnimationFrame', 'cancelAnimationFrame', 'animation frame'],
    ['requestIdleCallback', 'cancelIdleCallback', 'idle callback'],
  ]) {
    wrap(window, start, (original, self, [callback, ...rest]) => {
      if (family !== 'timer' && typeof callback !== 'function') return Reflect.apply(original, self, [callback]);
      const act = typeof callback === 'function' ? callback : () => (0, eval)(String(callback));
      const code = Function.prototype.toString.call(act);
      const ms = family === 'timer' ? Math.max(rest[0] | 0, 0) : 0;
      const key = Math.round(Math.log2(ms + 1)) + ' ' + code.length + code.slice(0, 200);
      if (!loops.has(key)) loops.set(key, { runs: 0, redraws: 0, stopsItself: code.includes('clearInterval') });
      const [loop, repeats] = [loops.get(key), start === 'setInterval'];
      const id = Reflect.apply(original, self, [function (...args) {
        if (!repeats) waiting.delete(family + id);
        (lastRun = loop).runs++;
        return Reflect.apply(act, this, args);
      }, ...rest]);
      const name = family !== 'timer' ? 'an ' + family : (repeats ? 'an interval' : 'a timer') + ' of ' + ms + ' ms';
      if (ms <= ${MAX_NOTABLE_MS}) waiting.set(family + id, { name, loop, repeats, ms, dueAt: now() + ms });
      return id;
    });
    wrap(window, stop, (original, self, args) => (waiting.delete(family + args[0]), Reflect.apply(original, self, args)));
  }
  new MutationObserver(() => {
    if (lastRun !== undefined) lastRun.redraws++;
    lastRun = undefined;
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

  for (const [owner, names] of [
    [window.SubtleCrypto?.prototype, ['decrypt', 'deriveBits', 'deriveKey', 'digest', 'generateKey']],
    [window.WebAssembly, ['compile', 'compileStreaming', 'instantiate', 'instantiateStreaming']],
    [window.Scheduler?.prototype, ['postTask']],
  ]) {
    for (const name of names) {
      wrap(owner, name, (original, self, args) => {
        const result = Reflect.apply(original, self, args);
        waiting.set(result, { name: 'a call of ' + name + '()' });
        return result.finally(() => waiting.delete(result));
      });
    }
  }

  // A worker that has answered may have more to say.
  const workers = new Set();
  const ask = (worker) => workers.has(worker) && waiting.set(worker, { name: 'a worker that had not answered' });
  const forget = (worker) => (workers.delete(worker), waiting.delete(worker));
  wrap(Worker.prototype, 'postMessage', (original, self, args) => (ask(self), Reflect.apply(original, self, args)));
  wrap(Worker.prototype, 'terminate', (original, self, args) => (forget(self), Reflect.apply(original, self, args)));
  window.Worker = new Proxy(Worker, {
    construct(original, args, target) {
      const worker = Reflect.construct(original, args, target);
      worker.addEventListener('message', () => waiting.delete(worker));
      worker.addEventListener('error', () => forget(worker));
      workers.add(worker);
      ask(worker);
      return worker;
    },
  });

  const endsSoon = ({ playState, effect }) =>
    playState === 'running' && effect?.getComputedTiming().endTime <= ${MAX_PERIOD_MS};
  const pendingWork = (work = {}) => {
    work.isPolling ||= workers.size > 0 || document.getAnimations().some(endsSoon);
    for (const { name, loop, repeats, ms = 0, dueAt = 0 } of waiting.values()) {
      const redraws = loop !== undefined && !loop.stopsItself && loop.redraws * 2 > loop.runs;
      const isOnce = !redraws && !repeats && !(loop?.runs > 1);
      if (isOnce && ms < ${MAX_TIMER_MS}) work.dueInMs = Math.min(work.dueInMs ?? Infinity, Math.max(dueAt - now(), 0));
      else if (redraws) work.redrawnSize ??= document.all.length + (document.documentElement?.textContent.length ?? 0);
      else if (ms <= ${MAX_PERIOD_MS}) work.isPolling = true;
      if (!redraws || work.example === undefined) work.example = name;
    }
    for (let index = 0; index in window; index++) {
      try {
        window[index].__weirWork(work);
      } catch {
        // The frame is of another origin.
      }
    }
    return work;
  };
  Object.defineProperty(window, '__weirWork', { value: pendingWork });`;
