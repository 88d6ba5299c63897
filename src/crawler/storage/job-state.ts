import { hash } from 'node:crypto';
import { join } from 'node:path';
import type { Referrer } from '../../document/request/referrer.js';
import { addSecrets } from '../../util/masking.js';
import { splitUserInfo } from '../../util/urls.js';
import { buildDedupeKey, onlyLooked, nameReader } from '../model/dedupe-key.js';
import type { CallbackOutput } from '../model/executor.js';
import { type Fingerprints, findLogin } from '../model/fingerprint.js';
import type { Claim, JobState, KeyValueState } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Signals } from '../model/signals.js';
import { DupeFilter, type RedirectFilter, type RequestOrigin } from './dupe-filter.js';
import type { Environment } from './environment.js';
import { Frontier, type QueuePosition } from './frontier.js';
import type { RunHistory } from './history.js';
import { StoredKeyValues } from './key-value-state.js';
import { Logins } from './logins.js';
import { RequestBodies } from './request-bodies.js';
import { HeaderCipher } from './run-cipher.js';
import { SeenRequests } from './seen-requests.js';
import {
  type Counters,
  countersOf,
  type FrontierKey,
  type FrontierRecord,
  LANDED,
  landingKey,
  QUEUED,
  QUEUED_START,
  SECRETS,
  type Tables,
} from './tables.js';

/** The sum of two such numbers is exact. */
const DIGEST_BYTES = 6;

/** `parentRank` is that of the request that offers this one. A start request has none. */
export type Placement = (request: QueuedRequest, fingerprint: string, parentRank: number | undefined) => QueuePosition;

/** How a run's requests are queued. */
export interface QueueRules {
  readonly place: Placement;
  readonly filterRedirect: RedirectFilter;
  /** Where links may lead. A link to a start request elsewhere is offsite, and no duplicate. */
  readonly offsite?: { allows(url: string): boolean };
  /** Told of the requests that are not queued. */
  readonly signals?: Signals;
}

/** For a job state that is opened only for its notes. */
export const NO_QUEUE: QueueRules = { place: () => ({ slotKey: '', rank: 0 }), filterRedirect: () => undefined };

export interface JobStateParts extends QueueRules {
  readonly environment: Environment;
  readonly tables: Tables;
  readonly fingerprints: Fingerprints;
  /** For a reparse, its crawl. */
  readonly replayed: RunHistory | undefined;
  readonly run: number;
  /** The run's own folder. */
  readonly folder: string;
  readonly mayResume: boolean;
}

/** A sum of hashes, so that the order of the texts doesn't count. */
function addToDigest(digest: number, text: string): number {
  const bytes = hash('sha256', text, 'binary');
  let own = 0;
  for (let at = 0; at < DIGEST_BYTES; at++) own = own * 256 + bytes.charCodeAt(at);
  return (digest + own) % 256 ** DIGEST_BYTES;
}

export class StoredJobState implements JobState {
  readonly fingerprints: Fingerprints;
  private readonly tables: Tables;
  private readonly run: number;
  private readonly counters: Counters;
  private readonly frontier: Frontier;
  private readonly bodies: RequestBodies;
  private readonly logins: Logins;
  private readonly keyValues: StoredKeyValues;
  private readonly landed: KeyValueState<number>;
  private readonly seen: SeenRequests;
  private readonly filter: DupeFilter;
  /** Present while there are changes that no transaction has taken. */
  private nextSave: Promise<void> | undefined;

  constructor(private readonly parts: JobStateParts) {
    const { tables, run } = parts;
    this.tables = tables;
    this.run = run;
    this.counters = countersOf(tables, run);
    if (this.counters.commits === 0) this.counters.itemsDigest = 0;
    this.frontier = new Frontier(tables.frontier, run, new HeaderCipher(join(parts.folder, 'key')), parts.mayResume);
    this.keyValues = new StoredKeyValues(tables.notes, run, () => void (this.nextSave ?? this.written()));
    this.landed = this.keyValues.topic(LANDED);
    this.seen = new SeenRequests(tables, run, this.counters.arrivals === 0, parts.mayResume);
    this.logins = new Logins(join(parts.folder, 'logins'));
    this.bodies = new RequestBodies(join(parts.folder, 'bodies'));
    this.bodies.sweep((key) => tables.frontier.doesExist(key));
    this.filter = new DupeFilter({
      ...parts,
      seen: this.seen,
      keyValues: this.keyValues,
      counters: this.counters,
      logins: this.logins,
      add: (request, fingerprint, source) => this.add(request, fingerprint, source),
      withdraw: (key) => this.withdraw(key),
    });
    this.fingerprints = this.filter.fingerprints;
  }

  get pending(): number {
    return this.counters.pending;
  }

  slotKeys(): Iterable<string> {
    return this.frontier.slotKeys();
  }

  offer(requests: readonly QueuedRequest[]): ReadonlySet<string> {
    this.keepSecrets(requests);
    return this.change(() => this.filter.offerStarts(requests));
  }

  peek(slotKey: string): number | undefined {
    return this.frontier.peek(slotKey)?.[2];
  }

  claim(slotKey: string): Claim | undefined {
    const next = this.frontier.claim(slotKey);
    if (next === undefined) return undefined;
    const { key, queued } = next;
    const request = queued.request.body === null ? (queued.request as QueuedRequest) : this.withBody(key, queued);
    const login = findLogin(request);
    const address = login && request.url.replace('//', () => `//${this.logins.get(login.id)}@`);
    const { fingerprint, parent } = queued;
    return { id: key[3], request, fingerprint, address, parent, slotKey, rank: key[2], failedTries: 0 };
  }

  commit(claim: Claim, outcome: CallbackOutput): ReadonlySet<string> {
    const { requests, items, page, redirects, askedAgain, failure, hadNoResponse, thrown, referrerPolicy } = outcome;
    const { run, counters } = this;
    const { fingerprint, request } = claim;
    const { url, callback, dataKey, login, render } = request;
    const key: FrontierKey = [run, claim.slotKey, claim.rank, claim.id];
    const dedupeKey = buildDedupeKey(request);
    const redirectsTo = redirects === true ? splitUserInfo(requests[0].url)[1] : undefined;
    this.keepSecrets(requests);
    const slotKeys = this.change(() => {
      const position = counters.commits++;
      counters.pending--;
      this.frontier.remove(key);
      this.seen.set(fingerprint, dedupeKey, position);
      if (page !== undefined) this.landed.set(landingKey(page, nameReader(request)), position);
      const done = {
        url,
        fingerprint,
        callback,
        dataKey,
        variant: this.fingerprints.nameVariant(request),
        askedAgain,
        dedupeKey: dedupeKey === callback ? undefined : dedupeKey,
        login,
        render: render && this.fingerprints.conceal(render),
        referrerPolicy,
        page,
        isHop: request.chain && true,
        redirects,
        redirectsTo,
        parent: claim.parent,
        failure,
        hadNoResponse,
        thrown,
      };
      const lines = items.join('\n');
      this.seen.record(position, done, lines);
      if (counters.itemsDigest !== undefined && lines !== '')
        counters.itemsDigest = addToDigest(counters.itemsDigest, `${fingerprint} ${page} ${dedupeKey}\0${lines}`);
      return this.filter.offerLinks(requests, {
        name: `${page ?? fingerprint} ${dedupeKey}`,
        position,
        rank: claim.rank,
        login,
        refetches: 0,
        request,
        items,
        parentItems: () => this.seen.itemsAt(claim.parent ?? -1),
      });
    });
    if (request.body !== null) this.deleteBody(key);
    return slotKeys;
  }

  hasLanded(page: string, callback: string): boolean {
    return this.landed.get(landingKey(page, callback)) !== undefined;
  }

  hasSeen(fingerprint: string): boolean {
    return this.seen.hasFingerprint(fingerprint);
  }

  hasRecentLink(url: string, callback: string): boolean {
    return this.filter.hasRecentLink(url, callback);
  }

  findParentFingerprint({ parent = -1 }: Claim): string | undefined {
    return this.seen.requestAt(parent)?.fingerprint;
  }

  findReferrer({ parent }: Claim): Referrer | undefined {
    for (let position = parent; position !== undefined;) {
      const done = this.seen.requestAt(position);
      // An error callback has no page.
      if (done === undefined || done.failure !== undefined) return undefined;
      if (done.redirects !== true && !onlyLooked(done)) return done;
      position = done.parent;
    }
    return undefined;
  }

  notes<Value>(topic: string): KeyValueState<Value> {
    return this.keyValues.topic(topic);
  }

  saveAfter(write: Promise<unknown>): void {
    this.parts.environment.batch.waitFor(write);
  }

  written(): Promise<void> {
    if (this.nextSave !== undefined) return this.nextSave;
    this.nextSave = this.parts.environment.write(() => this.save()).then(() => this.settle());
    // A failure is not lost: each later write meets it too.
    this.nextSave.catch(() => {});
    return this.nextSave;
  }

  async synced(): Promise<void> {
    await this.written();
    await this.parts.environment.synced();
  }

  /** Makes changes in memory, all of which the next transaction takes. After a part of them, nothing may be saved. */
  private change<Result>(action: () => Result): Result {
    try {
      const result = action();
      void this.written();
      return result;
    } catch (error) {
      throw this.parts.environment.fail(error);
    }
  }

  private save(): void {
    const { batch } = this.parts.environment;
    this.nextSave = undefined;
    batch.putJson(this.tables.meta, ['counters', this.run], this.counters);
    for (const part of [this.frontier, this.seen, this.keyValues]) part.save(batch);
  }

  private settle(): void {
    for (const part of [this.frontier, this.seen, this.keyValues]) part.settle();
  }

  private withBody(key: FrontierKey, { request, body: kind }: FrontierRecord): QueuedRequest {
    const bytes = kind === undefined ? null : this.bodies.get(key);
    return { ...request, body: kind === 'text' ? String(bytes) : bytes };
  }

  /** A resume needs it until the request's removal is saved. The next sweep takes one that is left. */
  private deleteBody(key: FrontierKey): void {
    this.written()
      .then(() => this.bodies.delete(key))
      .catch(() => {});
  }

  private add(whole: QueuedRequest, fingerprint: string, source: RequestOrigin): QueuePosition {
    const { body } = whole;
    const request = (body === null ? whole : { ...whole, body: undefined }) as FrontierRecord['request'];
    const place = this.parts.place(whole, fingerprint, source.rank);
    const key: FrontierKey = [this.run, place.slotKey, place.rank, this.counters.arrivals++];
    this.counters.pending++;
    if (body !== null) this.bodies.put(key, body);
    const bodyKind = body === null ? undefined : typeof body === 'string' ? 'text' : 'bytes';
    this.frontier.add(key, { request, fingerprint, body: bodyKind, parent: source.position });
    const queued = source.position === undefined ? QUEUED_START : QUEUED;
    this.seen.set(fingerprint, buildDedupeKey(request), place.yields === true ? key : queued);
    return place;
  }

  /** The form may have been submitted on another thread or machine, and later commands show its URL too. */
  private keepSecrets(requests: readonly QueuedRequest[]): void {
    for (const { secretDigests } of requests) {
      if (secretDigests === undefined) continue;
      addSecrets(secretDigests);
      for (const digest of secretDigests) this.keyValues.topic(SECRETS).set(digest, true);
    }
  }

  /** Takes a request that yields out of the frontier, if a page offers it in time. */
  private withdraw(key: FrontierKey): boolean {
    if (this.frontier.isClaimed(key)) return false;
    this.counters.pending--;
    this.frontier.remove(key);
    if (this.bodies.isInUse) this.deleteBody(key);
    return true;
  }
}
