import { join } from 'node:path';
import { type Fingerprints, loginAt } from '../model/fingerprint.js';
import { onlyLooked, readerOf, seatOf } from '../model/redirect-chain.js';
import { addSecrets } from '../../util/masking.js';
import type { Referrer } from '../../document/request/referrer.js';
import type { Claim, Ledger, Notes } from '../model/interfaces.js';
import { splitUserInfo } from '../../util/urls.js';
import type { Outcome, Visit } from '../model/queued-request.js';
import type { Batch } from './batch.js';
import { DupeFilter, type Source } from './dupe-filter.js';
import type { Environment } from './environment.js';
import { Frontier, type WaitingVisits } from './frontier.js';
import { HeaderCipher } from './header-cipher.js';
import type { RunHistory } from './history.js';
import { Logins } from './logins.js';
import { Notebook } from './key-value-state.js';
import { PassingFrontier } from './memory-frontier.js';
import { RequestBodies } from './request-bodies.js';
import { SeenVisits } from './seen-requests.js';
import {
  type Counters,
  countersOf,
  type FrontierKey,
  LANDED,
  landingKey,
  QUEUED,
  QUEUED_START,
  SECRETS,
  type Tables,
} from './tables.js';

/** Where a visit waits. Within a lane the lowest rank goes first, then the earliest to arrive. */
export interface Place {
  readonly lane: string;
  readonly rank: number;
  /** If the visit is offered again while it waits, the later offer wins. */
  readonly yields?: boolean;
}

/** `parentRank` is that of the visit that offers this one. A start visit has none. */
export type Placement = (visit: Visit, exchange: string, parentRank: number | undefined) => Place;

export interface LedgerParts {
  readonly environment: Environment;
  readonly tables: Tables;
  readonly fingerprints: Fingerprints;
  /** For a reparse, its crawl. */
  readonly replayed: RunHistory | undefined;
  readonly run: number;
  /** The run's own folder. */
  readonly folder: string;
  readonly place: Placement;
  /** If not, it must have one lane. */
  readonly mayResume: boolean;
}

export class RunLedger implements Ledger {
  onDropped: Ledger['onDropped'] = () => {};
  readonly fingerprints: Fingerprints;
  private readonly tables: Tables;
  private readonly batch: Batch;
  private readonly run: number;
  private readonly counters: Counters;
  private readonly frontier: WaitingVisits;
  private readonly bodies: RequestBodies;
  private readonly logins: Logins;
  private readonly notebook: Notebook;
  private readonly landed: Notes<number>;
  private readonly seen: SeenVisits;
  private readonly filter: DupeFilter;
  private writesWaiting: number = 0;

  constructor(private readonly parts: LedgerParts) {
    const { tables, run } = parts;
    const { batch } = parts.environment;
    this.tables = tables;
    this.batch = batch;
    this.run = run;
    this.counters = countersOf(tables, run);
    const onDisk = new Frontier(tables.frontier, batch, run, new HeaderCipher(join(parts.folder, 'key')));
    this.frontier = parts.mayResume ? onDisk : new PassingFrontier(onDisk);
    this.notebook = new Notebook(tables.notes, batch, run, () => {
      // A failure is not lost: each later write meets it too.
      if (this.writesWaiting === 0) this.written().catch(() => {});
    });
    this.landed = this.notebook.topic(LANDED);
    this.seen = new SeenVisits(tables, batch, run);
    this.logins = new Logins(join(parts.folder, 'logins'));
    this.bodies = new RequestBodies(join(parts.folder, 'bodies'));
    this.bodies.sweep((key) => tables.frontier.doesExist(key));
    this.filter = new DupeFilter({
      ...parts,
      seen: this.seen,
      notebook: this.notebook,
      counters: this.counters,
      logins: this.logins,
      add: (visit, exchange, source) => this.add(visit, exchange, source).lane,
      withdraw: (key) => this.withdraw(key),
      onDropped: (duplicates, traps) => this.onDropped(duplicates, traps),
    });
    this.fingerprints = this.filter.fingerprints;
  }

  get pending(): number {
    return this.counters.pending;
  }

  lanes(): Iterable<string> {
    return this.frontier.lanes();
  }

  offer(visits: readonly Visit[]): Promise<Iterable<string>> {
    this.keepSecrets(visits);
    return this.write(() => this.filter.offerStarts(visits));
  }

  peek(lane: string): number | undefined {
    return this.frontier.peek(lane);
  }

  claim(lane: string): Claim | undefined {
    const next = this.frontier.claim(lane);
    if (next === undefined) return undefined;
    const { key, queued } = next;
    const bytes = queued.body === undefined ? null : this.bodies.get(key);
    const visit = { body: queued.body === 'text' ? String(bytes) : bytes, ...queued.visit };
    const login = loginAt(visit);
    const address = login && visit.url.replace('//', () => `//${this.logins.get(login.id)}@`);
    const { exchange, parent } = queued;
    return { id: key[3], visit, exchange, address, parent, lane, rank: key[2], failedTries: 0 };
  }

  commit(claim: Claim, outcome: Outcome): Promise<Iterable<string>> {
    const { items, page, redirects, askedAgain, failure, hadNoResponse, thrown, referrerPolicy } = outcome;
    const { tables, run, counters } = this;
    const { exchange, visit } = claim;
    const { url, callback, dataKey, login, render } = visit;
    const key: FrontierKey = [run, claim.lane, claim.rank, claim.id];
    const seat = seatOf(visit);
    const redirectsTo = redirects === true ? splitUserInfo(outcome.visits[0].url)[1] : undefined;
    // Now, so that the many known links don't wait in memory for the transaction.
    const visits = login === undefined ? this.filter.withoutRecent(outcome.visits) : outcome.visits;
    this.keepSecrets(visits);
    if (page !== undefined) this.landed.set(landingKey(page, readerOf(visit)), QUEUED);
    const written = this.write(() => {
      const position = counters.commits++;
      counters.pending--;
      this.frontier.remove(key);
      this.seen.set(exchange, seat, position);
      if (page !== undefined) this.landed.set(landingKey(page, readerOf(visit)), position);
      this.seen.record(position, {
        url,
        exchange,
        callback,
        dataKey,
        variant: this.fingerprints.variantOf(visit),
        askedAgain,
        seat: seat === callback ? undefined : seat,
        login,
        render,
        referrerPolicy,
        page,
        isHop: visit.chain && true,
        redirects,
        redirectsTo,
        parent: claim.parent,
        failure,
        hadNoResponse,
        thrown,
      });
      if (items.length > 0) this.batch.putBytes(tables.items, [run, position], Buffer.from(items.join('\n')));
      return this.filter.offerLinks(visits, {
        name: `${page ?? exchange} ${seat}`,
        position,
        rank: claim.rank,
        login,
        refetches: 0,
        visit,
        items,
        parentItems: () => tables.items.get([run, claim.parent ?? -1]) ?? '',
      });
    });
    return visit.body === null ? written : written.then((lanes) => (this.bodies.delete(key), lanes));
  }

  hasLanded(page: string, callback: string): boolean {
    return this.landed.get(landingKey(page, callback)) !== undefined;
  }

  findReferrer({ parent }: Claim): Referrer | undefined {
    for (let position = parent; position !== undefined;) {
      const done = this.seen.visitAt(position);
      // An error callback has no page.
      if (done === undefined || done.failure !== undefined) return undefined;
      if (done.redirects !== true && !onlyLooked(done)) return done;
      position = done.parent;
    }
    return undefined;
  }

  notes<Value>(topic: string): Notes<Value> {
    return this.notebook.topic(topic);
  }

  written(): Promise<void> {
    return this.write(() => {});
  }

  async synced(): Promise<void> {
    await this.written();
    await this.parts.environment.synced();
  }

  /** The last write of a batch also saves the counters and the notes. */
  private async write<Result>(action: () => Result): Promise<Result> {
    this.writesWaiting++;
    const result = await this.parts.environment.write(() => {
      const value = action();
      if (--this.writesWaiting === 0) this.endBatch();
      return value;
    });
    this.frontier.settle();
    this.notebook.settle();
    this.seen.settle();
    return result;
  }

  private endBatch(): void {
    this.batch.putJson(this.tables.meta, ['counters', this.run], this.counters);
    this.notebook.save();
  }

  private add(whole: Visit, exchange: string, source: Source): Place {
    const { body, ...visit } = whole;
    const place = this.parts.place(whole, exchange, source.rank);
    const key: FrontierKey = [this.run, place.lane, place.rank, this.counters.arrivals++];
    this.counters.pending++;
    if (body !== null) this.bodies.put(key, body);
    const bodyKind = body === null ? undefined : typeof body === 'string' ? 'text' : 'bytes';
    this.frontier.add(key, { visit, exchange, body: bodyKind, parent: source.position });
    const queued = source.position === undefined ? QUEUED_START : QUEUED;
    this.seen.set(exchange, seatOf(visit), place.yields === true ? key : queued);
    return place;
  }

  /** The form may have been submitted on another thread or machine, and later commands show its URL too. */
  private keepSecrets(visits: readonly Visit[]): void {
    for (const { secretDigests } of visits) {
      if (secretDigests === undefined) continue;
      addSecrets(secretDigests);
      for (const digest of secretDigests) this.notebook.topic(SECRETS).set(digest, true);
    }
  }

  /** Takes a visit that yields out of the frontier, if a page offers it in time. */
  private withdraw(key: FrontierKey): boolean {
    if (this.frontier.isClaimed(key)) return false;
    this.counters.pending--;
    this.frontier.remove(key);
    this.bodies.delete(key);
    return true;
  }
}
