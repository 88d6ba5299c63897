import { digestOf, type Fingerprints, loginAt } from '../model/fingerprint.js';
import { askedAlone, readerOf, seatOf } from '../model/redirect-chain.js';
import { RecentMap } from '../../util/recent-map.js';
import type { Ledger } from '../model/interfaces.js';
import { splitUserInfo } from '../../util/urls.js';
import type { Login, Visit } from '../model/queued-request.js';
import { CredentialSlots, SLOTS } from './credential-slots.js';
import type { RunHistory } from './history.js';
import type { Logins } from './logins.js';
import type { Notebook } from './key-value-state.js';
import type { SeenVisits } from './seen-requests.js';
import { withDataKey } from './start-requests.js';
import { type Counters, type FrontierKey, QUEUED, type SeenState } from './tables.js';
import { addsNewPart, hasNewItems, UrlTraps } from './url-traps.js';

/** Most links of a page are on its neighbours too, and these spare them a hash and a look-up. */
const RECENT_URLS = 16_384;

/** Who offers a visit. The start requests have no position. */
export interface Source {
  readonly name: string;
  readonly position?: number;
  readonly rank?: number;
  readonly login?: Login;
  refetches: number;
}

export interface PageSource extends Source {
  readonly visit: Visit;
  readonly items: readonly string[];
  /** Those of the page that linked to it, as JSON Lines. */
  readonly parentItems: () => string;
}

export interface DupeFilterParts {
  readonly fingerprints: Fingerprints;
  readonly replayed: RunHistory | undefined;
  readonly seen: SeenVisits;
  readonly notebook: Notebook;
  readonly counters: Counters;
  readonly logins: Logins;
  /** Queues a visit, and gives its lane. */
  readonly add: (visit: Visit, exchange: string, source: Source) => string;
  readonly withdraw: (key: FrontierKey) => boolean;
  readonly onDropped: Ledger['onDropped'];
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

/** Decides which offers are new to a run, and queues those. Each `offer` is called in a write, and gives their lanes. */
export class DupeFilter {
  readonly fingerprints: Fingerprints;
  private readonly slots: CredentialSlots;
  private readonly traps: UrlTraps | undefined;
  /** The callback and headers of each plain request that was seen lately, by URL. */
  private readonly recent: RecentMap<string> = new RecentMap(RECENT_URLS);
  private readonly starts: Source = { name: '', refetches: 0 };
  private startsRead: number = 0;

  constructor(private readonly parts: DupeFilterParts) {
    const { fingerprints, notebook, counters, replayed } = parts;
    const slots = new CredentialSlots(notebook.topic(SLOTS), counters, replayed);
    this.slots = slots;
    this.fingerprints = fingerprints.withRules(fingerprints.rules, { slotOf: (...asked) => slots.slotOf(...asked) });
    const maxGrowth = fingerprints.rules?.maxUrlGrowth ?? null;
    this.traps = maxGrowth === null ? undefined : new UrlTraps(maxGrowth, notebook.topic('loops'));
  }

  /** Drops the duplicates that need no look-up. */
  withoutRecent(links: readonly Visit[]): Visit[] {
    const kept = links.filter((link) => !this.isRecent(link));
    if (kept.length < links.length) this.parts.onDropped(links.length - kept.length, []);
    return kept;
  }

  /** A resume reads the stream again. What it had offered is dropped, although its data or its token may be new. */
  offerStarts(visits: readonly Visit[]): Set<string> {
    const { slots, fingerprints } = this;
    const { counters, seen, notebook, add, onDropped } = this.parts;
    const firstData = notebook.topic<string>('startData');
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
      if (fingerprints.rules !== undefined) visit = withDataKey(visit, exchange, seen.holderOf(state), firstData);
      if (visit.dataKey !== undefined) state = seen.get(exchange, readerOf(visit));
      if (state === undefined) lanes.add(add(visit, exchange, this.starts));
      else duplicates++;
    }
    counters.starts = Math.max(counters.starts ?? 0, this.startsRead);
    if (duplicates > 0) onDropped(duplicates, []);
    return lanes;
  }

  offerLinks(visits: readonly Visit[], source: PageSource): Set<string> {
    const { traps } = this;
    const { seen, add, withdraw, onDropped } = this.parts;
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
      const state = seen.get(exchange, readerOf(visit));
      const isNew = state === undefined || (typeof state !== 'number' && withdraw(state));
      let lane: string | undefined;
      if (visit.hop?.own !== undefined) lane = isNew ? add(visit, exchange, source) : undefined;
      else if (visit.hop !== undefined)
        lane = isNew ? this.addHop(visit, exchange, source) : this.addRepeatedHop(visit, exchange, state, source);
      else {
        if (state !== undefined) duplicates++;
        const link = isNew ? (traps?.measure(visit, parent) ?? visit) : undefined;
        if (link !== undefined && state === undefined && traps?.isTrap(link, parent) === true) {
          suspects.push([link, exchange]);
          continue;
        }
        lane = link && add(link, exchange, source);
        leadsOn ||= isNew && visit.url.length < parent.url.length;
        if (isPlain(visit)) this.recent.set(visit.url, this.recentKeyOf(visit));
      }
      if (lane !== undefined) lanes.add(lane);
    }
    // A page that still finds something new is a list whose "next" link is sloppy, and no trap.
    const isList = suspects.length > 0 && (leadsOn || hasNewItems(source.items, source.parentItems(), parent.url));
    const trapped: string[] = [];
    for (const [link, exchange] of suspects) {
      if (!isList || !addsNewPart(link.url, parent.url)) trapped.push(link.url);
      else if (seen.get(exchange, link.callback) === undefined) lanes.add(add(link, exchange, source));
      else duplicates++;
    }
    if (duplicates + trapped.length > 0) onDropped(duplicates, trapped);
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
    if (userInfo !== undefined && visit.login !== undefined) this.parts.logins.put(visit.login.id, userInfo);
    return visit.login === undefined && loginAt({ url: visit.url, login }) !== undefined ? { ...visit, login } : visit;
  }

  private addHop(visit: Visit, exchange: string, source: Source): string {
    const isLate = this.parts.seen.hasExchange(exchange);
    return this.parts.add(isLate ? { ...visit, hop: { isLate } } : visit, exchange, source);
  }

  /** A hop is a duplicate only if it ends at a page that another visit gives to the same callback. */
  private addRepeatedHop(visit: Visit, exchange: string, state: SeenState, source: Source): string | undefined {
    const first = typeof state === 'number' && state > QUEUED ? this.parts.seen.visitAt(state) : undefined;
    if (first !== undefined && first.redirects !== true && first.failure === undefined) return undefined;
    const sawPage = visit.hop?.sawPage === true;
    if (sawPage && first === undefined) return undefined;
    const next = sawPage ? askedAlone(visit) : { ...visit, hop: { isLate: true, looksOnly: true } };
    const nextExchange = sawPage ? this.fingerprints.ofExchange(next) : exchange;
    if (this.parts.seen.get(nextExchange, seatOf(next)) !== undefined) return undefined;
    return this.parts.add(next, nextExchange, source);
  }
}
