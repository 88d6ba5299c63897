/** Did the site change, or the code? */
import { onlyLooked } from '../../model/dedupe-key.js';
import type { RunHistory } from '../../storage/history.js';
import type { ResponseRecord } from '../../storage/page-record.js';
import type { Store } from '../../storage/store.js';
import type { DoneRequest, RunRecord } from '../../storage/tables.js';
import { listPageSources } from '../runs.js';

/**
 * How an item's page compares between two runs. `parentDiffered`: it is the same, but the page that linked to it, and
 * may have passed it data, is not. `absent`: only one run had it. `unknown`: it was not kept.
 */
export type PageState = 'same' | 'differed' | 'parentDiffered' | 'absent' | 'unknown';

/** Where an item has moved, its two pages may differ in state. The first of these then counts. */
const BY_WEIGHT: readonly PageState[] = ['differed', 'absent', 'unknown', 'parentDiffered', 'same'];

/** One side of a diff. */
export class StoredRun {
  readonly history: RunHistory;
  readonly sources: readonly number[];
  readonly isFinished: boolean;

  constructor(
    private readonly store: Store,
    run: RunRecord,
  ) {
    this.history = store.historyOf(run).snapshot();
    this.isFinished = run.finishedAt !== null;
    this.sources = listPageSources(store, run);
  }

  async recordOf(request: DoneRequest): Promise<ResponseRecord | undefined> {
    // A gate may have led each run to the page by another request.
    const { fingerprint } = this.history.requestAt(this.history.counterpartOf(request) ?? -1) ?? request;
    for (const source of this.sources) {
      const record = await this.store.cache.record(source, fingerprint);
      if (record !== undefined) return record;
    }
    return undefined;
  }

  hadPageOf({ fingerprint, callback }: DoneRequest): boolean {
    const request = this.history.toQueuedRequest(fingerprint, callback);
    return typeof request === 'object' && request.hadNoResponse !== true;
  }
}

export class PageStates {
  constructor(
    private readonly before: StoredRun,
    private readonly after: StoredRun,
  ) {}

  /** Takes the item's request in each run that has the item. */
  async of(before: DoneRequest | undefined, after: DoneRequest | undefined): Promise<PageState> {
    const states = [
      before && before.fingerprint !== after?.fingerprint ? await this.withParent(before, this.before) : undefined,
      after && (await this.withParent(after, this.after)),
    ];
    return BY_WEIGHT.find((state) => states.includes(state)) ?? 'unknown';
  }

  private async withParent(request: DoneRequest, run: StoredRun): Promise<PageState> {
    const own = await this.compare(request);
    if (own !== 'same' || this.before.sources[0] === this.after.sources[0]) return own;
    // A redirect passes on the data of the page before it.
    let parent = run.history.requestAt(request.parent ?? -1);
    while (parent !== undefined && (parent.redirects === true || onlyLooked(parent)))
      parent = run.history.requestAt(parent.parent ?? -1);
    return parent !== undefined && (await this.compare(parent)) === 'differed' ? 'parentDiffered' : 'same';
  }

  private async compare(request: DoneRequest): Promise<PageState> {
    const [before, after] = [await this.before.recordOf(request), await this.after.recordOf(request)];
    if (before !== undefined && after !== undefined)
      return before.bodyHash === after.bodyHash && before.status === after.status ? 'same' : 'differed';
    const isLost =
      (before === undefined && this.before.hadPageOf(request)) ||
      (after === undefined && this.after.hadPageOf(request));
    return isLost ? 'unknown' : 'absent';
  }
}
