/**
 * What was last seen of a site after a good run: the run's own items, and those that it carries from earlier runs because
 * it could not fetch their pages. Both are stored under the run, so they outlast a prune of the earlier runs.
 */
import type { Commit } from '../../feeds/item-log.js';
import type { JobState, KeyValueState } from '../../model/job-state.js';
import type { RunHistory } from '../../storage/history.js';
import type { DoneRequest } from '../../storage/tables.js';
import type { KnownRequests } from '../unfetched-pages.js';
import type { FailedLists } from './failed-lists.js';

const [COUNTS, ITEMS, REQUESTS] = ['carried', 'carriedItems', 'carriedRequests'];

interface CarriedCounts {
  items: number;
  requests: number;
}

interface CarriedItem {
  readonly position: number;
  readonly json: string;
}

/** The carried items' requests that the run never made have the positions after its own. */
export class LastSeen implements KnownRequests {
  readonly length: number;
  private readonly ownLength: number;
  private readonly carried: CarriedCounts;

  constructor(private readonly history: RunHistory) {
    this.carried = history.note<CarriedCounts>(COUNTS, '') ?? { items: 0, requests: 0 };
    this.ownLength = history.length;
    this.length = this.ownLength + this.carried.requests;
  }

  requestAt(position: number): DoneRequest | undefined {
    return position < this.ownLength ? this.history.requestAt(position) : this.history.note(REQUESTS, `${position}`);
  }

  counterpartOf(request: DoneRequest): number | undefined {
    return this.history.counterpartOf(request);
  }

  ownItems(): Iterable<Commit> {
    return this.history.itemsAfter(-1);
  }

  /** One at a time. */
  *carriedItems(): Iterable<Commit> {
    for (let number = 0; number < this.carried.items; number++) {
      const item = this.history.note<CarriedItem>(ITEMS, `${number}`);
      if (item !== undefined) yield { position: item.position, items: [item.json] };
    }
  }
}

/** Stores the items that a run carries, each with the requests that lead to its page. */
export class Carrier {
  private readonly counts: CarriedCounts = { items: 0, requests: 0 };
  private readonly items: KeyValueState<CarriedItem>;
  private readonly requests: KeyValueState<DoneRequest>;
  /** The new positions of the earlier requests, plus one. */
  private readonly moved: Uint32Array;

  constructor(
    private readonly earlier: LastSeen,
    private readonly history: RunHistory,
    private readonly jobState: Pick<JobState, 'notes'>,
    private readonly failedLists: FailedLists | undefined,
  ) {
    this.items = jobState.notes(ITEMS);
    this.requests = jobState.notes(REQUESTS);
    this.moved = new Uint32Array(earlier.length);
  }

  /** `position` is that of the item's request among the earlier ones. */
  carry(position: number, json: string): void {
    this.items.set(`${this.counts.items++}`, { position: this.move(position), json });
  }

  /** Until now no reader sees the items. A repeated comparison writes over the last one. */
  finish(): void {
    this.jobState.notes<CarriedCounts>(COUNTS).set('', this.counts);
  }

  private findPlace(request: DoneRequest): number | undefined {
    const counterpart = this.history.counterpartOf(request);
    return counterpart === undefined ? undefined : (this.failedLists?.findKeeper(counterpart) ?? counterpart);
  }

  private move(position: number): number {
    const unmade: [position: number, request: DoneRequest][] = [];
    let parent: number | undefined;
    for (let at: number | undefined = position; at !== undefined && parent === undefined;) {
      const request: DoneRequest | undefined = this.earlier.requestAt(at);
      parent = this.moved[at] > 0 ? this.moved[at] - 1 : request && this.findPlace(request);
      if (parent === undefined && request !== undefined) unmade.push([at, request]);
      at = request?.parent;
    }
    for (const [at, request] of unmade.toReversed()) {
      const own = this.history.length + this.counts.requests++;
      this.requests.set(`${own}`, { ...request, parent });
      this.moved[at] = own + 1;
      parent = own;
    }
    return parent ?? position;
  }
}
