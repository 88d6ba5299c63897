import type { Spider } from '../spider/spider.js';
import { fieldsOf, readVariables } from './state/fields.js';
import { StateTracker } from './state/tracker.js';

/** By the names that a user would write: `this.seen`, `this.#seen` or `seen`. */
function stateReaderOf(spider: Spider): () => Record<string, unknown> {
  const fields = fieldsOf(spider);
  return () => {
    const own = Object.entries(fields.read()).map(([name, value]) => [`this.${name}`, value] as const);
    return { ...readVariables(spider), ...Object.fromEntries(own) };
  };
}

/** Notices a spider that changes its fields or its module's variables, which other threads' copies would not see. */
export class FieldWatch {
  private readonly tracker: StateTracker;
  private readonly changed: Set<string> = new Set();
  private calls: number = 0;
  private nextLook: number = 1;

  constructor(spider: Spider) {
    this.tracker = new StateTracker(spider, { read: stateReaderOf(spider) });
  }

  /** Call after each callback. A look costs more than a page, so each comes much later than the last. */
  count(): void {
    if (++this.calls < this.nextLook) return;
    this.nextLook *= 8;
    this.look();
  }

  /** Gives the names of those that have been seen to differ. */
  look(): string[] {
    for (const [[name]] of this.tracker.look()) this.changed.add(name as string);
    return [...this.changed];
  }
}

export function describeState(spider: Spider, changed: Iterable<string>): string {
  const names = [...changed].toSorted();
  const what = names.every((name) => name.startsWith('this.')) ? 'fields' : 'variables';
  return `"${spider.name}" is marked parallel, but it changed its own ${what}: ${names.join(', ')}.`;
}

export function stateWarning(spider: Spider, changed: Iterable<string>): string {
  return (
    `${describeState(spider, changed)} Each worker has its own copy, so the items may be wrong. ` +
    'Pass such values as callback data, or remove parallel = true.'
  );
}

/** Those of the names that the spider, which may have been edited, still has. */
export function stateStillIn(spider: Spider, names: readonly string[]): string[] {
  if (names.length === 0) return [];
  const state = stateReaderOf(spider)();
  // A callback may add a field that the class doesn't declare.
  return names.filter((name) => name in state || String(spider.constructor).includes(`${name} `));
}
