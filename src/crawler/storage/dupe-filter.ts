import { RecentMap } from '../../util/recent-map.js';
import { splitUserInfo } from '../../util/urls.js';
import { buildDedupeKey, nameReader } from '../model/dedupe-key.js';
import { digestOf, type Fingerprints, findLogin } from '../model/fingerprint.js';
import { isPlainGet, isSpidersOwn, type Login, type QueuedRequest } from '../model/queued-request.js';
import type { Signals } from '../model/signals.js';
import { CredentialSlots, SLOTS } from './credential-slots.js';
import type { QueuePosition } from './frontier.js';
import type { RunHistory } from './history.js';
import type { StoredKeyValues } from './key-value-state.js';
import type { Logins } from './logins.js';
import type { SeenRequests } from './seen-requests.js';
import { withDataKey } from './start-requests.js';
import { type Counters, type DoneRequest, type FrontierKey, QUEUED } from './tables.js';
import { addsNewPart, hasNewItems, UrlTraps } from './url-traps.js';

/** Most links of a page are on its neighbours too, and these spare them a hash and a look-up. */
const RECENT_URLS = 16_384;

/** Who offers a request. The start requests have no position. */
export interface RequestOrigin {
  readonly name: string;
  readonly position?: number;
  readonly rank?: number;
  readonly login?: Login;
  refetches: number;
}

export interface ParentPage extends RequestOrigin {
  readonly request: QueuedRequest;
  readonly items: readonly string[];
  /** Those of the page that linked to it, as JSON Lines. */
  readonly parentItems: () => string;
}

/**
 * Gives the request to queue for a redirect, if any. `isNew`: the run lacks it for its callback. `done` is what came of
 * it otherwise, if that is committed.
 */
export type RedirectFilter = (
  request: QueuedRequest,
  known: { readonly isNew: boolean; readonly isFingerprintKnown: boolean; readonly done: DoneRequest | undefined },
) => QueuedRequest | undefined;

export interface DupeFilterParts {
  readonly filterRedirect: RedirectFilter;
  readonly fingerprints: Fingerprints;
  readonly replayed: RunHistory | undefined;
  readonly seen: SeenRequests;
  readonly keyValues: StoredKeyValues;
  readonly counters: Counters;
  readonly logins: Logins;
  readonly offsite?: { allows(url: string): boolean };
  /** Queues a request. */
  readonly add: (request: QueuedRequest, fingerprint: string, source: RequestOrigin) => QueuePosition;
  readonly withdraw: (key: FrontierKey) => boolean;
  readonly signals?: Signals;
}

/** Decides which offers are new to a run, and queues those. Each `offer` gives their slots. */
export class DupeFilter {
  readonly fingerprints: Fingerprints;
  private readonly slots: CredentialSlots;
  private readonly traps: UrlTraps | undefined;
  /** The callback and headers of each plain request that was seen lately, by URL. */
  private readonly recent: RecentMap<string> = new RecentMap(RECENT_URLS);
  private readonly starts: RequestOrigin = { name: '', refetches: 0 };
  private startsRead: number = 0;

  constructor(private readonly parts: DupeFilterParts) {
    const { fingerprints, keyValues, counters, replayed } = parts;
    const slots = new CredentialSlots(keyValues.topic(SLOTS), counters, replayed);
    this.slots = slots;
    this.fingerprints = fingerprints.withRules(fingerprints.rules, { slotOf: (...asked) => slots.slotOf(...asked) });
    const maxGrowth = fingerprints.rules?.maxUrlGrowth ?? null;
    this.traps = maxGrowth === null ? undefined : new UrlTraps(maxGrowth, keyValues.topic('loops'));
  }

  /** A resume reads the stream again. What it had offered is dropped, although its data or its token may be new. */
  offerStarts(requests: readonly QueuedRequest[]): Set<string> {
    const { slots, fingerprints } = this;
    const { counters, seen, keyValues, add, offsite } = this.parts;
    const firstData = keyValues.topic<string>('startData');
    const slotKeys = new Set<string>();
    let duplicates = 0;
    for (const given of requests) {
      const isReread = this.startsRead++ < (counters.starts ?? 0);
      let request = this.named(given, this.starts);
      slots.isRereading = isReread;
      const fingerprint = fingerprints.ofRequest(request);
      slots.isRereading = false;
      let state = seen.get(fingerprint, request.callback);
      if (
        isReread &&
        (state !== undefined || (fingerprints.digestCredentials(request) && seen.hasFingerprint(fingerprint)))
      )
        continue;
      if (fingerprints.rules !== undefined)
        request = withDataKey(request, fingerprint, seen.holderOf(state), firstData);
      if (request.dataKey !== undefined) state = seen.get(fingerprint, nameReader(request));
      if (state !== undefined) duplicates++;
      else {
        const { slotKey, yields = false } = add(request, fingerprint, this.starts);
        slotKeys.add(slotKey);
        if (!yields && request.dataKey === undefined && offsite?.allows(request.url) === true) this.remember(request);
      }
    }
    counters.starts = Math.max(counters.starts ?? 0, this.startsRead);
    this.reportDuplicates(duplicates);
    return slotKeys;
  }

  offerLinks(requests: readonly QueuedRequest[], source: ParentPage): Set<string> {
    const { traps } = this;
    const { seen, add, withdraw, signals } = this.parts;
    const parent = source.request;
    const slotKeys = new Set<string>();
    const suspects: [QueuedRequest, fingerprint: string][] = [];
    let duplicates = 0;
    let leadsOn = false;
    for (const given of requests) {
      const request = this.named(given, source);
      if (this.isRecent(request)) {
        duplicates++;
        continue;
      }
      if (this.slots.isResumed) this.noteRenewal(request, parent);
      const fingerprint = this.fingerprints.ofRequest(request);
      const state = seen.get(fingerprint, nameReader(request));
      const isNew = state === undefined || (typeof state !== 'number' && withdraw(state));
      let slotKey: string | undefined;
      if (!isSpidersOwn(request)) slotKey = this.addRedirect(request, fingerprint, isNew, source);
      else {
        if (state !== undefined) duplicates++;
        if (isNew) traps?.measure(request, parent);
        if (state === undefined && traps?.isTrap(request, parent) === true) {
          suspects.push([request, fingerprint]);
          continue;
        }
        if (isNew) slotKey = add(request, fingerprint, source).slotKey;
        leadsOn ||= isNew && request.url.length < parent.url.length;
        this.remember(request);
      }
      if (slotKey !== undefined) slotKeys.add(slotKey);
    }
    // A page that still finds something new is a list whose "next" link is sloppy, and no trap.
    const isList = suspects.length > 0 && (leadsOn || hasNewItems(source.items, source.parentItems(), parent.url));
    const trapped: string[] = [];
    for (const [link, fingerprint] of suspects) {
      if (!isList || !addsNewPart(link.url, parent.url)) trapped.push(link.url);
      else if (seen.get(fingerprint, link.callback) === undefined) slotKeys.add(add(link, fingerprint, source).slotKey);
      else duplicates++;
    }
    this.reportDuplicates(duplicates);
    if (trapped.length > 0) signals?.emit('trapsDropped', trapped);
    return slotKeys;
  }

  hasRecentLink(url: string, callback: string): boolean {
    return this.recent.get(url) === callback;
  }

  private reportDuplicates(count: number): void {
    if (count > 0) this.parts.signals?.emit('requestsDropped', 'duplicateRequests', count);
  }

  /** With its salt and its login. */
  private named(given: QueuedRequest, source: RequestOrigin): QueuedRequest {
    let request = given;
    // Named after its source, so that a resume and a reparse give it the same name.
    if (request.refetch === true)
      request = { ...request, refetch: undefined, salt: digestOf(`${source.name} ${source.refetches++}`) };
    return source.login !== undefined || request.url.includes('@') ? this.withLogin(request, source) : request;
  }

  /** After a resume, the links of a request that waited with an old token have the new one. */
  private noteRenewal(link: QueuedRequest, parent: QueuedRequest): void {
    if (!isSpidersOwn(link) || link.url === parent.url) return;
    const old = this.fingerprints.digestCredentials(parent);
    const next = old && this.fingerprints.digestCredentials(link);
    if (old && next) this.slots.renew(old, next);
  }

  private remember(request: QueuedRequest): void {
    if (isPlainGet(request)) this.recent.set(request.url, this.recentKeyOf(request));
  }

  private isRecent(request: QueuedRequest): boolean {
    if (!isPlainGet(request)) return false;
    const known = this.recent.get(request.url);
    return known !== undefined && known === this.recentKeyOf(request);
  }

  private recentKeyOf({ callback, headers, session }: QueuedRequest): string {
    let key = session === undefined ? callback : `${callback} ${JSON.stringify(session)}`;
    for (const name in headers) if (!this.fingerprints.ignoresHeader(name)) key += `\n${name}: ${headers[name]}`;
    return key;
  }

  /** As in a browser, a login also holds for the links that its pages have to their own origin. */
  private withLogin(given: QueuedRequest, { login }: RequestOrigin): QueuedRequest {
    const request = this.fingerprints.withLogin(given);
    const [userInfo] = splitUserInfo(given.url);
    if (userInfo !== undefined && request.login !== undefined) this.parts.logins.put(request.login.id, userInfo);
    return request.login === undefined && findLogin({ url: request.url, login }) !== undefined
      ? { ...request, login }
      : request;
  }

  private addRedirect(
    request: QueuedRequest,
    fingerprint: string,
    isNew: boolean,
    source: RequestOrigin,
  ): string | undefined {
    const { seen, add, filterRedirect } = this.parts;
    const state = isNew ? undefined : seen.get(fingerprint, nameReader(request));
    const done = typeof state === 'number' && state > QUEUED ? seen.requestAt(state) : undefined;
    const next = filterRedirect(request, { isNew, isFingerprintKnown: seen.hasFingerprint(fingerprint), done });
    if (next === undefined || isNew) return next && add(next, fingerprint, source).slotKey;
    const own = this.fingerprints.ofRequest(next);
    return seen.get(own, buildDedupeKey(next)) === undefined ? add(next, own, source).slotKey : undefined;
  }
}
