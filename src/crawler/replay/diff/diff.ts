/** What changed between two runs, as counts and samples. It is plain data, and is what `--json` prints. */
import { OTHERS, type Stats } from '../../model/stats.js';
import { readRunStats } from '../../pipeline/baseline.js';
import type { Store } from '../../storage/store.js';
import { hasSameCode, type RunRecord } from '../../storage/tables.js';
import { hasFetchedBetween, readRunFacts, type RunFacts } from '../runs.js';
import { type FieldChange, findChanges, type ItemChange, type PlacedChange, type Whereabouts } from './changes.js';
import type { Item } from './entry.js';
import { ItemMatcher, type KeyFacts } from './matcher.js';
import { type PageState, StoredRun } from './page-states.js';
import { DiffIndex } from './scratch.js';

/** Of each kind of change, for each field. */
const SAMPLES = 5;
/** Items whose field names are data have no end of them. */
const MAX_FIELDS = 200;

/** How many changes were on pages in each state. */
export type PageCounts = Partial<Record<PageState, number>>;
export type ItemSample = Whereabouts & { readonly item: Item; readonly reason?: string };
export type FieldSample = Whereabouts & Omit<FieldChange, 'name'>;

export interface FieldDiff {
  readonly name: string;
  /** How many of each run's items have a value in it. */
  readonly filledBefore: number;
  readonly filledAfter: number;
  /** An item that both runs have counts in at most one of these three. */
  changed: number;
  nowEmpty: number;
  newlyFilled: number;
  readonly pages: PageCounts;
  samples: readonly FieldSample[];
}

export interface RunDiff {
  readonly before: RunFacts;
  readonly after: RunFacts;
  readonly hasChanges: boolean;
  /** Whether the spider's file differed, or one that it imports. */
  readonly codeChanged: boolean;
  /** Whether `--fetch-missing` has downloaded pages that only one of the runs could read. */
  readonly pagesFetched: boolean;
  /** `null` if items were matched within their pages. */
  readonly key: KeyFacts | null;
  readonly added: number;
  readonly gone: number;
  readonly changed: number;
  readonly unchanged: number;
  /** The earlier run's items whose pages the later one could not fetch, or has yet to. They are no change. */
  readonly unfetched: number;
  readonly pages: Readonly<Record<ItemChange['kind'], PageCounts>>;
  readonly samples: Readonly<Record<'added' | 'gone' | 'unfetched', readonly ItemSample[]>>;
  /** Every field, changed or not. */
  readonly fields: readonly FieldDiff[];
}

export interface DiffOptions {
  /** In place of the spider's. */
  readonly key?: string;
  /** In place of the one that the later run had. */
  readonly diffIgnore?: readonly string[];
  readonly onChange?: (change: ItemChange, place: PlacedChange['place']) => void;
  readonly signal?: AbortSignal;
}

/** Keeps the first few of each kind, by their items' order, whatever order they come in. */
class Samples<Sample> {
  private readonly byKind: Map<string, { place: PlacedChange['place']; sample: Sample }[]> = new Map();

  add(kind: string, place: PlacedChange['place'], sample: Sample): void {
    const kept = this.byKind.get(kind) ?? [];
    this.byKind.set(kind, kept);
    const at = kept.findLastIndex((each) => (each.place[0] - place[0] || each.place[1] - place[1]) <= 0) + 1;
    kept.splice(at, 0, { place, sample });
    kept.splice(SAMPLES);
  }

  of(...kinds: string[]): Sample[] {
    return kinds.flatMap((kind) => this.byKind.get(kind) ?? []).map(({ sample }) => sample);
  }
}

class Tally {
  private readonly counts: Record<ItemChange['kind'], number> = { added: 0, gone: 0, changed: 0, unfetched: 0 };
  private readonly pages: RunDiff['pages'] = { added: {}, gone: {}, changed: {}, unfetched: {} };
  private readonly samples: Samples<ItemSample> = new Samples();
  private readonly fields: Map<string, { diff: FieldDiff; samples: Samples<FieldSample> }> = new Map();

  constructor(
    private readonly before: Stats,
    private readonly after: Stats,
    ignored: readonly string[],
  ) {
    for (const { name } of [...after.fields, ...before.fields]) if (!ignored.includes(name)) this.fieldNamed(name);
  }

  add({ change, place }: PlacedChange): void {
    const { kind, ...sample } = change;
    const { key, url, page } = change;
    this.counts[kind]++;
    this.pages[kind][page] = (this.pages[kind][page] ?? 0) + 1;
    if ('item' in sample) return this.samples.add(kind, place, sample);
    for (const { name, ...values } of sample.fields) {
      const { diff, samples } = this.fieldNamed(name);
      diff[values.kind]++;
      diff.pages[page] = (diff.pages[page] ?? 0) + 1;
      samples.add(values.kind, place, { key, url, page, ...values });
    }
  }

  result(): Omit<RunDiff, 'before' | 'after' | 'codeChanged' | 'pagesFetched' | 'key'> {
    const { added, gone, changed } = this.counts;
    return {
      hasChanges: added + gone + changed > 0,
      ...this.counts,
      unchanged: this.after.items - added - changed,
      pages: this.pages,
      samples: {
        added: this.samples.of('added'),
        gone: this.samples.of('gone'),
        unfetched: this.samples.of('unfetched'),
      },
      fields: Array.from(this.fields.values(), ({ diff, samples }) => ({
        ...diff,
        samples: samples.of('changed', 'nowEmpty', 'newlyFilled'),
      })),
    };
  }

  private fieldNamed(own: string): { diff: FieldDiff; samples: Samples<FieldSample> } {
    const name = this.fields.has(own) || this.fields.size < MAX_FIELDS ? own : OTHERS;
    let field = this.fields.get(name);
    if (field !== undefined) return field;
    const filledIn = ({ fields }: Stats): number => fields.find((each) => each.name === name)?.filled ?? 0;
    const fill = { filledBefore: filledIn(this.before), filledAfter: filledIn(this.after) };
    const diff = { name, ...fill, changed: 0, nowEmpty: 0, newlyFilled: 0, pages: {}, samples: [] };
    this.fields.set(name, (field = { diff, samples: new Samples() }));
    return field;
  }
}

export async function diffRuns(
  store: Store,
  earlier: RunRecord,
  later: RunRecord,
  options: DiffOptions = {},
): Promise<RunDiff> {
  // All in one event turn, so that the counts and the items of a running crawl are of one moment.
  const [before, after] = [new StoredRun(store, earlier), new StoredRun(store, later)];
  const facts = { before: readRunFacts(store, earlier), after: readRunFacts(store, later) };
  const key = options.key ?? later.key;
  const ignored = (options.diffIgnore ?? later.diffIgnore ?? earlier.diffIgnore ?? []).filter(
    (name) => ![key].flat().includes(name),
  );
  const tally = new Tally(readRunStats(store, earlier), readRunStats(store, later), ignored);
  const scratch = new DiffIndex(store.folder);
  try {
    const matcher = new ItemMatcher({ before: before.history, after: after.history }, key, ignored, scratch);
    await findChanges({ before, after, matcher, itemsBefore: facts.before.items, signal: options.signal }, (placed) => {
      tally.add(placed);
      options.onChange?.(placed.change, placed.place);
    });
    const causes = {
      codeChanged: !hasSameCode(earlier, later),
      pagesFetched: hasFetchedBetween(store, earlier, later),
    };
    return { ...facts, ...causes, key: matcher.keyFacts, ...tally.result() };
  } finally {
    await scratch.close();
  }
}
