import { join } from 'node:path';
import { digestOf, type Fingerprints, loginAt } from '../model/fingerprint.js';
import { askedAlone, onlyLooked, readerOf, seatOf } from '../model/hop.js';
import { addSecrets } from '../model/masking.js';
import { RecentMap } from '../model/recent-map.js';
import type { Referrer } from '../model/referrer.js';
import type { Claim, Ledger, Notes } from '../model/seams.js';
import { splitUserInfo } from '../model/urls.js';
import type { Login, Outcome, Visit } from '../model/visit.js';
import type { Batch } from './batch.js';
import { CredentialSlots, SLOTS } from './credential-slots.js';
import type { Environment } from './environment.js';
import { Frontier, type WaitingVisits } from './frontier.js';
import { HeaderCipher } from './header-cipher.js';
import type { RunHistory } from './history.js';
import { Logins } from './logins.js';
import { Notebook } from './notebook.js';
import { PassingFrontier } from './passing-frontier.js';
import { RequestBodies } from './request-bodies.js';
import { SeenVisits } from './seen-visits.js';
import { withDataKey } from './start-requests.js';
import {
  type Counters,
  countersOf,
  type FrontierKey,
  LANDED,
  landingKey,
  QUEUED,
  QUEUED_START,
  SECRETS,
  type SeenState,
  type Tables,
} from './tables.js';
import { UrlTraps } from './url-traps.js';

/** Most links of a page are on its neighbours too, and these spare them a hash and a look-up. */
const RECENT_URLS = 16_384;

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

/** Who offers a visit. */
interface Source {
  readonly name: string;
  readonly position?: number;
  readonly rank?: number;
  readonly login?: Login;
  /** Absent for the start requests. */
  readonly visit?: Visit;
  refetches: number;
}

function isPlain({ method, body, occasion, hop, render, login, refetch }: Visit): boolean {
  return (
    refetch !== true &&
    render === undefined &&
    method === 'GET' &&
    body === null &&
    occasion === undefined &&
    hop === undefined &&
    login === undefined
  );
}

export class RunLedger implements Ledger {
  onDropped: Ledger['onDropped'] = () => {};
  readonly fingerprints: Fingerprints;
  private readonly slots: CredentialSlots;
  private readonly traps: UrlTraps | undefined;
  private startsRead: number = 0;
  private readonly tables: Tables;
  private readonly batch: Batch;
  private readonly run: number;
  private readonly counters: Counters;
  private readonly frontier: WaitingVisits;
  private readonly bodies: RequestBodies;
  private readonly logins: Logins;
  /** The callback and headers of each plain request that was seen lately, by URL. */
  private readonly recent: RecentMap<string> = new RecentMap(RECENT_URLS);
  private readonly starts: Source = { name: '', refetches: 0 };
  private readonly notebook: Notebook;
  private readonly landed: Notes<number>;
  private readonly seen: SeenVisits;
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
    const { fingerprints, replayed } = parts;
    this.slots = new CredentialSlots(this.notebook.topic(SLOTS), this.counters, replayed);
    this.fingerprints = fingerprints.withRules(fingerprints.rules, {
      slotOf: (...asked) => this.slots.slotOf(...asked),
    });
    const maxGrowth = fingerprints.rules?.maxUrlGrowth ?? null;
    this.traps = maxGrowth === null ? undefined : new UrlTraps(maxGrowth, this.notebook.topic('loops'));
    this.seen = new SeenVisits(tables, batch, run);
    this.logins = new Logins(join(parts.folder, 'logins'));
    this.bodies = new RequestBodies(join(parts.folder, 'bodies'));
    this.bodies.sweep((key) => tables.frontier.doesExist(key));
  }

  get pending(): number {
    return this.counters.pending;
  }

  lanes(): Iterable<string> {
    return this.frontier.lanes();
  }

  offer(visits: readonly Visit[]): Promise<Iterable<string>> {
    return this.write(() => this.enqueueStarts(visits));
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
    const visits = login === undefined ? outcome.visits.filter((link) => !this.isRecent(link)) : outcome.visits;
    if (visits.length < outcome.visits.length) this.onDropped(outcome.visits.length - visits.length, []);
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
      return this.enqueueLinks(visits, {
        name: `${page ?? exchange} ${seat}`,
        position,
        rank: claim.rank,
        login,
        visit,
        refetches: 0,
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

  /** A resume reads the stream again. What it had offered is dropped, although its data or its token may be new. */
  private enqueueStarts(visits: readonly Visit[]): Set<string> {
    const { counters, slots, fingerprints, seen } = this;
    const lanes = new Set<string>();
    let duplicates = 0;
    for (const given of visits) {
      const isReread = this.startsRead++ < (counters.starts ?? 0);
      let visit = this.named(given, this.starts);
      slots.isRereading = isReread;
      const exchange = fingerprints.ofExchange(visit);
      slots.isRereading = false;
      let state = seen.get(exchange, visit.callback);
      if (isReread && (state !== undefined || (fingerprints.credentialOf(visit) && seen.hasExchange(exchange))))
        continue;
      if (fingerprints.rules !== undefined)
        visit = withDataKey(visit, exchange, seen.holderOf(state), this.notes('startData'));
      if (visit.dataKey !== undefined) state = seen.get(exchange, readerOf(visit));
      if (state === undefined) lanes.add(this.add(visit, exchange, this.starts).lane);
      else duplicates++;
    }
    counters.starts = Math.max(counters.starts ?? 0, this.startsRead);
    if (duplicates > 0) this.onDropped(duplicates, []);
    return lanes;
  }

  private enqueueLinks(visits: readonly Visit[], source: Source & { readonly visit: Visit }): Set<string> {
    const { traps } = this;
    const parent = source.visit;
    const lanes = new Set<string>();
    const suspects: [Visit, exchange: string][] = [];
    let duplicates = 0;
    let leadsOn = false;
    for (const given of visits) {
      const visit = this.named(given, source);
      if (this.isRecent(visit)) {
        duplicates++;
        continue;
      }
      if (this.slots.isResumed) this.noteRenewal(visit, parent);
      const exchange = this.fingerprints.ofExchange(visit);
      const state = this.seen.get(exchange, readerOf(visit));
      const isNew = state === undefined || (typeof state !== 'number' && this.withdraw(state));
      let place: Place | undefined;
      if (visit.hop?.own !== undefined) place = isNew ? this.add(visit, exchange, source) : undefined;
      else if (visit.hop !== undefined)
        place = isNew ? this.addHop(visit, exchange, source) : this.addRepeatedHop(visit, exchange, state, source);
      else {
        if (state !== undefined) duplicates++;
        const link = isNew ? (traps?.measure(visit, parent) ?? visit) : undefined;
        if (link !== undefined && state === undefined && traps?.isTrap(link, parent) === true) {
          suspects.push([link, exchange]);
          continue;
        }
        place = link && this.add(link, exchange, source);
        leadsOn ||= isNew && visit.url.length < parent.url.length;
        if (isPlain(visit)) this.recent.set(visit.url, this.recentKeyOf(visit));
      }
      if (place !== undefined) lanes.add(place.lane);
    }
    // A page that still finds new pages is a list whose "next" link is sloppy, and no trap.
    for (const [link, exchange] of leadsOn ? suspects.splice(0) : []) {
      if (this.seen.get(exchange, link.callback) === undefined) lanes.add(this.add(link, exchange, source).lane);
      else duplicates++;
    }
    if (duplicates + suspects.length > 0)
      this.onDropped(
        duplicates,
        suspects.map(([{ url }]) => url),
      );
    return lanes;
  }

  /** With its occasion and its login. */
  private named(given: Visit, source: Source): Visit {
    let visit = given;
    // Named after its source, so that a resume and a reparse give it the same name.
    if (visit.refetch === true)
      visit = { ...visit, refetch: undefined, occasion: digestOf(`${source.name} ${source.refetches++}`) };
    return source.login !== undefined || visit.url.includes('@') ? this.withLogin(visit, source) : visit;
  }

  /** After a resume, the links of a request that waited with an old token have the new one. */
  private noteRenewal(link: Visit, parent: Visit): void {
    if (link.hop !== undefined || link.url === parent.url) return;
    const old = this.fingerprints.credentialOf(parent);
    const next = old && this.fingerprints.credentialOf(link);
    if (old && next) this.slots.renew(old, next);
  }

  private isRecent(visit: Visit): boolean {
    if (!isPlain(visit)) return false;
    const known = this.recent.get(visit.url);
    return known !== undefined && known === this.recentKeyOf(visit);
  }

  private recentKeyOf({ callback, headers }: Visit): string {
    let key = callback;
    for (const name in headers) if (!this.fingerprints.ignoresHeader(name)) key += `\n${name}: ${headers[name]}`;
    return key;
  }

  /** As in a browser, a login also holds for the links that its pages have to their own origin. */
  private withLogin(given: Visit, { login }: Source): Visit {
    const visit = this.fingerprints.withLogin(given);
    const [userInfo] = splitUserInfo(given.url);
    if (userInfo !== undefined && visit.login !== undefined) this.logins.put(visit.login.id, userInfo);
    return visit.login === undefined && loginAt({ url: visit.url, login }) !== undefined ? { ...visit, login } : visit;
  }

  private addHop(visit: Visit, exchange: string, source: Source): Place {
    const isLate = this.seen.hasExchange(exchange);
    return this.add(isLate ? { ...visit, hop: { isLate } } : visit, exchange, source);
  }

  /** A hop is a duplicate only if it ends at a page that another visit gives to the same callback. */
  private addRepeatedHop(visit: Visit, exchange: string, state: SeenState, source: Source): Place | undefined {
    const first = typeof state === 'number' && state > QUEUED ? this.seen.visitAt(state) : undefined;
    if (first !== undefined && first.redirects !== true && first.failure === undefined) return undefined;
    const sawPage = visit.hop?.sawPage === true;
    if (sawPage && first === undefined) return undefined;
    const next = sawPage ? askedAlone(visit) : { ...visit, hop: { isLate: true, looksOnly: true } };
    const nextExchange = sawPage ? this.fingerprints.ofExchange(next) : exchange;
    if (this.seen.get(nextExchange, seatOf(next)) !== undefined) return undefined;
    return this.add(next, nextExchange, source);
  }

  private add(whole: Visit, exchange: string, source: Source): Place {
    const { body, ...visit } = whole;
    const place = this.parts.place(whole, exchange, source.rank);
    const key: FrontierKey = [this.run, place.lane, place.rank, this.counters.arrivals++];
    this.counters.pending++;
    if (body !== null) this.bodies.put(key, body);
    if (visit.secretDigests !== undefined) this.keepSecrets(visit.secretDigests);
    const bodyKind = body === null ? undefined : typeof body === 'string' ? 'text' : 'bytes';
    this.frontier.add(key, { visit, exchange, body: bodyKind, parent: source.position });
    this.seen.set(
      exchange,
      seatOf(visit),
      place.yields === true ? key : source === this.starts ? QUEUED_START : QUEUED,
    );
    return place;
  }

  /** The form may have been submitted on another thread or machine, and later commands show its URL too. */
  private keepSecrets(digests: readonly string[]): void {
    addSecrets(digests);
    for (const digest of digests) this.notebook.topic(SECRETS).set(digest, true);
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
