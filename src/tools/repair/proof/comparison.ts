/** Counts, for each field, how far a trial on the new pages agrees with the baseline. */
import { asBuffer } from '../../../document/encoding/bytes.js';
import type { Page } from '../../../document/page/page.js';
import type { PageSample } from '../history/sample.js';
import type { RunPage } from '../recording/run-pages.js';
import type { TrialPage } from '../recording/trial.js';
import { compareLists } from '../search/evidence.js';
import { type FlatRecord, flattenItem, flattenRequests, pairItems, spellField } from './outputs.js';

const MOST_FIELDS = 500;
const SAMPLES = 3;
const KEPT_VALUES = 200;
const KEPT_GAPS = 20;

export interface FieldDifference {
  readonly url: string;
  readonly before: readonly string[];
  readonly after: readonly string[];
}

export class FieldTally {
  /** The items that have a counterpart, and in which either side has the field. */
  compared: number = 0;
  agree: number = 0;
  /** Those that agree with the stored item, and not only with today's spider on the old page. */
  agreeWithStored: number = 0;
  /** As `agree`, with a list that partly agrees counted in part. */
  similarity: number = 0;
  nowEmpty: number = 0;
  newlyFilled: number = 0;
  /** On any page, paired or not. */
  filled: number = 0;
  readonly values: string[] = [];
  readonly differences: FieldDifference[] = [];
  /** Old pages outside the sample whose value is now missing. */
  readonly gaps: RunPage[] = [];
  /** Old pages whose value is still on the new page, where the field has another. */
  readonly passedOver: RunPage[] = [];
}

function showsText(page: Page, [json = '', ...others]: readonly string[]): boolean {
  return others.length === 0 && json.startsWith('"') && asBuffer(page.body).includes(`>${JSON.parse(json) as string}<`);
}

export class CallbackTally {
  pages: number = 0;
  items: number = 0;
  /** The pages and the items that have a counterpart. */
  pairedPages: number = 0;
  pairedItems: number = 0;
  /** The pages on which it threw, the first message, and the last query before each throw. */
  errors: number = 0;
  error: string | undefined;
  readonly lastQueries: string[] = [];
  readonly fields: Map<string, FieldTally> = new Map();

  field(name: string): FieldTally {
    const tally = this.fields.get(name) ?? new FieldTally();
    if (this.fields.size < MOST_FIELDS) this.fields.set(name, tally);
    return tally;
  }

  count(record: FlatRecord): void {
    for (const [name, values] of record) {
      const tally = this.field(name);
      tally.filled++;
      if (tally.values.length < KEPT_VALUES) tally.values.push(...values.slice(0, 5));
    }
  }
}

export class TrialComparison {
  readonly callbacks: Map<string, CallbackTally> = new Map();
  private readonly oldPages: ReadonlyMap<RunPage, RunPage>;

  constructor(private readonly sample: PageSample) {
    this.oldPages = new Map(Array.from(sample.paired.pairs, ([old, now]) => [now, old]));
  }

  of(callback: string): CallbackTally {
    const tally = this.callbacks.get(callback) ?? new CallbackTally();
    this.callbacks.set(callback, tally);
    return tally;
  }

  /** A page of the old run has no counterpart, and is only counted. */
  add({ stored, page, request, items, requests, error, calls }: TrialPage): void {
    const { sample } = this;
    const tally = this.of(request.callback);
    const after = items.map(flattenItem);
    tally.pages++;
    tally.items += after.length;
    for (const record of after) tally.count(record);
    if (error !== undefined) {
      tally.errors++;
      tally.error ??= error;
      if (items.length + requests.length === 0 && calls.length > 0)
        tally.lastQueries.push(calls[calls.length - 1].query.text);
    }
    const old = this.oldPages.get(stored);
    const oldTrial = sample.old.get(old ?? stored);
    // Only the sample's old requests are kept.
    const links = oldTrial === undefined && !sample.now.has(stored) ? undefined : flattenRequests(requests, stored.url);
    if (links !== undefined) tally.count(links);
    if (old === undefined) return;
    tally.pairedPages++;
    const compare = (before: FlatRecord, now: FlatRecord, inStore: FlatRecord): void =>
      this.compare(tally, { before, now, inStore }, old, page);
    if (oldTrial !== undefined && links !== undefined)
      compare(flattenRequests(oldTrial.requests, old.url), links, new Map());
    const inStore = sample.before.itemsOf(old).map(flattenItem);
    const rerun = sample.rerunItems.get(old)?.map(flattenItem);
    const before = rerun === undefined || rerun.length === 0 ? inStore : rerun;
    const storedOf = new Map(before === inStore ? [] : pairItems(before, inStore));
    for (const [at, other] of after.length === 0 ? before.map((_, index) => [index, -1]) : pairItems(before, after)) {
      tally.pairedItems++;
      compare(
        before[at],
        after[other] ?? new Map(),
        before === inStore ? before[at] : (inStore[storedOf.get(at) ?? -1] ?? new Map()),
      );
    }
  }

  /** A value agrees if the baseline stored it, or if today's spider gets it from the old page. */
  private compare(
    callback: CallbackTally,
    { before, now, inStore }: Record<'before' | 'now' | 'inStore', FlatRecord>,
    old: RunPage,
    page: Page,
  ): void {
    for (const name of new Set([...before.keys(), ...now.keys()])) {
      const tally = callback.field(name);
      const [was = [], is = [], stored = []] = [before.get(name), now.get(name), inStore.get(name)];
      const measure = (values: readonly string[]): number =>
        values.length === 1 && is.length === 1 && values[0] === is[0]
          ? 1
          : compareLists(spellField(values), spellField(is));
      const withStored = stored.length === 0 ? 0 : measure(stored);
      const similarity = withStored === 1 ? 1 : Math.max(withStored, measure(was));
      tally.compared++;
      tally.similarity += similarity;
      if (withStored === 1) tally.agreeWithStored++;
      if (similarity === 1) {
        tally.agree++;
        continue;
      }
      if (is.length === 0) tally.nowEmpty++;
      else if (was.length + stored.length === 0) tally.newlyFilled++;
      if (is.length === 0 && tally.gaps.length < KEPT_GAPS && !this.sample.old.has(old)) tally.gaps.push(old);
      if (is.length > 0 && showsText(page, was)) tally.passedOver.push(old);
      if (tally.differences.length < SAMPLES) tally.differences.push({ url: page.url, before: was, after: is });
    }
  }
}
