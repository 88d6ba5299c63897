import type { Database, RootDatabase } from 'lmdb';
import type { Fingerprints } from '../model/fingerprint.js';
import type { Claim, Ledger } from '../model/seams.js';
import type { Outcome, Visit } from '../model/visit.js';

type FrontierKey = [run: number, lane: string, rank: number, arrival: number];

/** Marks a visit that is queued. Once it is done, the seen set holds its place in the order of commits. */
const QUEUED = -1;

export interface LedgerTables {
  readonly root: RootDatabase;
  readonly frontier: Database<Visit, FrontierKey>;
  readonly seen: Database<number, [run: number, visit: string]>;
  readonly items: Database<{ url: string; items: readonly string[] }, [run: number, commit: number]>;
}

/** Where a visit waits. Within a lane the lowest rank goes first, then the earliest to arrive. */
export type Placement = (visit: Visit) => { readonly lane: string; readonly rank: number };

export class RunLedger implements Ledger {
  private arrivals: number = 0;
  private commits: number = 0;
  private readonly claimed: Map<Claim, FrontierKey> = new Map();
  private readonly claimedArrivals: Set<number> = new Set();

  constructor(
    private readonly tables: LedgerTables,
    private readonly fingerprints: Fingerprints,
    private readonly run: number,
    private readonly place: Placement,
  ) {}

  offer(visits: readonly Visit[]): Promise<readonly string[]> {
    return this.tables.root.childTransaction(() => this.enqueue(visits));
  }

  claim(lane: string): Claim | undefined {
    const range = { start: [this.run, lane], end: [this.run, lane, Infinity] };
    for (const { key, value } of this.tables.frontier.getRange(range)) {
      if (this.claimedArrivals.has(key[3])) continue;
      const claim = { visit: value, lane };
      this.claimed.set(claim, key);
      this.claimedArrivals.add(key[3]);
      return claim;
    }
    return undefined;
  }

  async commit(claim: Claim, { items, visits }: Outcome): Promise<readonly string[]> {
    const { tables, run } = this;
    const key = this.claimed.get(claim);
    if (key === undefined) throw new Error(`${claim.visit.url} was committed without a claim.`);
    // Only a child transaction rolls back on a throw.
    const lanes = await tables.root.childTransaction(() => {
      const commit = this.commits++;
      tables.frontier.removeSync(key);
      tables.seen.putSync([run, this.fingerprints.ofVisit(claim.visit)], commit);
      if (items.length > 0) tables.items.putSync([run, commit], { url: claim.visit.url, items });
      return this.enqueue(visits);
    });
    this.claimed.delete(claim);
    this.claimedArrivals.delete(key[3]);
    return lanes;
  }

  private enqueue(visits: readonly Visit[]): string[] {
    const { tables, run } = this;
    const lanes = new Set<string>();
    for (const visit of visits) {
      const fingerprint = this.fingerprints.ofVisit(visit);
      if (tables.seen.doesExist([run, fingerprint])) continue;
      const { lane, rank } = this.place(visit);
      tables.seen.putSync([run, fingerprint], QUEUED);
      tables.frontier.putSync([run, lane, rank, this.arrivals++], visit);
      lanes.add(lane);
    }
    return [...lanes];
  }
}

/** The visit's place among a run's commits, if the run made it. */
export function commitOrderOf(tables: LedgerTables, run: number, fingerprint: string): number | undefined {
  const order = tables.seen.get([run, fingerprint]);
  return order === QUEUED ? undefined : order;
}
