import { RecentMap } from '../../util/recent-map.js';
import { digestOf } from '../model/fingerprint.js';
import type { KeyValueState } from '../model/job-state.js';
import type { RunHistory } from './history.js';

export const SLOTS = 'slots';
const RECENT_REQUESTS = 1024;

/** Who made a request in a slot, and a digest of its data. */
type Holder = readonly [credential: string, data: string];

interface Credential {
  /** How many requests the run had queued when it first met this one. */
  readonly since: number;
  /** The credential that it replaced at a resume. */
  readonly renews?: string;
  /** A request was made with it and with another, so it names a user and not only a moment. */
  readonly hasRival?: boolean;
}

export type SlotNote = Holder | Credential | number;

/** Reads one run's slots. Most requests have only slot 0, and so only one note. */
class Slots {
  constructor(private readonly notes: Pick<KeyValueState<SlotNote>, 'get'>) {}

  credential(id: string): Credential | undefined {
    return this.notes.get(id) as Credential | undefined;
  }

  holder(request: string, slot: number): Holder | undefined {
    return this.notes.get(`${request} ${slot}`) as Holder | undefined;
  }

  /** The first slot whose holder has this credential (part 0) or this data (part 1). */
  find(request: string, part: 0 | 1, value: string): number | undefined {
    return this.holder(request, 0)?.[part] === value ? 0 : (this.notes.get(`${request} ${part} ${value}`) as number);
  }
}

/**
 * Numbers the credentials with which a run makes each request. Fingerprints hold the number, so two tokens give two
 * pages, and a renewed token gives the same name in another run. Credentials are known here only by their HMAC.
 */
export class CredentialSlots {
  private readonly own: Slots;
  private readonly replayed: Slots | undefined;
  /** Where the search for a request's free slot goes on. */
  private readonly cursors: RecentMap<number> = new RecentMap(RECENT_REQUESTS);
  /** The credentials from before this resume that are still in use, or have been replaced. */
  private readonly accountedFor: Set<string> = new Set();
  private readonly resumedAt: number;
  /** While set, requests are ones that the run had before this resume, perhaps with credentials that it had not. */
  isRereading: boolean = false;

  constructor(
    private readonly notes: KeyValueState<SlotNote>,
    private readonly counters: { readonly arrivals: number },
    replayed?: RunHistory,
  ) {
    this.own = new Slots(notes);
    this.replayed = replayed && new Slots({ get: (key) => replayed.note(SLOTS, key) });
    this.resumedAt = counters.arrivals;
  }

  get isResumed(): boolean {
    return this.resumedAt > 0;
  }

  slotOf(request: string, given: string, data: string | undefined): number {
    if (this.isRereading) this.reread(request, given);
    const credential = this.resolve(given);
    const known = this.own.find(request, 0, credential);
    if (known !== undefined) return known;
    if (this.isRereading && this.own.holder(request, 0) !== undefined) return 0;
    const holder: Holder = [credential, data === undefined ? '' : digestOf(data)];
    const slot = this.replayedSlot(request, holder) ?? this.freeSlot(request);
    this.notes.set(`${request} ${slot}`, holder);
    if (this.own.credential(credential) === undefined) this.notes.set(credential, { since: this.counters.arrivals });
    if (slot === 0) return slot;
    for (const part of [0, 1] as const)
      if (this.own.find(request, part, holder[part]) === undefined)
        this.notes.set(`${request} ${part} ${holder[part]}`, slot);
    for (const rival of [credential, this.own.holder(request, 0)?.[0] ?? credential])
      this.notes.set(rival, { since: 0, ...this.own.credential(rival), hasRival: true });
    return slot;
  }

  /** Takes a credential that is new to the run for the renewal of one from before this resume. Each has one at most. */
  renew(given: string, next: string): void {
    const old = this.resolve(given);
    const isOld = (this.own.credential(old)?.since ?? Infinity) < this.resumedAt;
    if (!isOld || this.accountedFor.has(old)) return;
    const isNew = this.own.credential(next) === undefined;
    if (isNew) this.notes.set(next, { since: this.counters.arrivals, renews: old });
    if (isNew || this.resolve(next) === old) this.accountedFor.add(old);
  }

  private reread(request: string, credential: string): void {
    if (this.own.credential(credential) !== undefined) return this.renew(credential, credential);
    const slot = this.search(`${request} reread`, (each) =>
      this.accountedFor.has(this.own.holder(request, each)?.[0] ?? ''),
    );
    const holder = this.own.holder(request, slot);
    if (holder !== undefined) this.renew(holder[0], credential);
  }

  private resolve(credential: string): string {
    return (this.replayed ?? this.own).credential(credential)?.renews ?? credential;
  }

  /** In a reparse: the slot that the crawl had for the credential or, for a renewed one, for the same data. */
  private replayedSlot(request: string, [credential, data]: Holder): number | undefined {
    const { replayed, own } = this;
    if (replayed === undefined) return undefined;
    const exact = replayed.find(request, 0, credential);
    if (exact !== undefined) return exact;
    // The crawl knew it as another user's, who did not ask for this page.
    if (replayed.credential(credential)?.hasRival === true)
      return this.search(
        `${request} other`,
        (slot) => (replayed.holder(request, slot) ?? own.holder(request, slot)) !== undefined,
      );
    const alike = replayed.find(request, 1, data);
    return alike !== undefined && own.holder(request, alike) === undefined ? alike : undefined;
  }

  private freeSlot(request: string): number {
    return this.search(request, (slot) => this.own.holder(request, slot) !== undefined);
  }

  private search(cursor: string, isTaken: (slot: number) => boolean): number {
    let slot = this.cursors.get(cursor) ?? 0;
    while (isTaken(slot)) slot++;
    if (slot > 0) this.cursors.set(cursor, slot);
    return slot;
  }
}
