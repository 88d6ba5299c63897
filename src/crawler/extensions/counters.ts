/** Sums what a spider counts with `this.stats.inc()`. */
import { maskSecrets } from '../../util/masking.js';
import type { Count } from '../model/executor.js';
import { type Counter, OTHERS, type Stats } from '../model/stats.js';

/** Bounds, since the stats are saved with each batch of commits. */
const MAX_COUNTERS = 1000;
const MAX_NAME_LENGTH = 200;

export class CounterSums {
  private readonly byName: Map<string, Counter>;
  /** What `open()` and `start()` have counted since the run began or resumed. */
  private readonly repeatable: Map<Counter, number> = new Map();

  constructor(
    private readonly stats: Stats,
    private readonly onNote: (line: string) => void,
  ) {
    this.byName = new Map(stats.counters?.map((counter) => [counter.name, counter]));
  }

  /** Code that runs again at a resume adds only what goes beyond its last time. */
  add([name, amount]: Count, isRepeatable: boolean = false): void {
    const counter = this.byName.get(name) ?? this.open(name);
    if (!isRepeatable) return void (counter.value += amount);
    const total = (this.repeatable.get(counter) ?? 0) + amount;
    this.repeatable.set(counter, total);
    counter.value += Math.max(total - (counter.atStart ?? 0), 0);
    counter.atStart = Math.max(total, counter.atStart ?? 0);
  }

  private open(given: string): Counter {
    const own = maskSecrets(given).slice(0, MAX_NAME_LENGTH).toWellFormed();
    const name = this.byName.size < MAX_COUNTERS || this.byName.has(own) ? own : OTHERS;
    let counter = this.byName.get(name);
    if (counter !== undefined) return counter;
    if (name !== own) this.onNote(`The spider has over ${MAX_COUNTERS} counters. The rest are summed as "${OTHERS}".`);
    this.byName.set(name, (counter = { name, value: 0 }));
    (this.stats.counters ??= []).push(counter);
    return counter;
  }
}
