/** The tables of `ledger.mdb`. docs/internals/store.md describes them. */
import type { Database } from 'lmdb';
import type { Failure } from '../../document/request/request.js';
import type { DedupeRules } from '../model/dedupe-rules.js';
import type { CallbackOutput } from '../model/executor.js';
import type { ItemKey } from '../model/item-fields.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Environment } from './environment.js';

export interface RunRecord {
  readonly id: number;
  readonly spider: string;
  readonly kind: 'crawl' | 'reparse';
  /** For a reparse, the crawl whose pages it read. */
  readonly replays: number | null;
  /** A reparse that downloads what its crawl lacks, and keeps those pages under its own id. */
  readonly fetchesMissing?: boolean;
  /** A crawl whose pages came from WARC files. Its requests have no callback. */
  readonly imported?: boolean;
  /** Its pages are in the keyv store of the `pageStore` setting. */
  readonly hasPagesOutside?: boolean;
  /** How it names its requests. A run of format 1, and a reparse of one, has none. */
  readonly dedupe?: DedupeRules;
  /** The spider's `key` and `diffIgnore`. */
  readonly key?: ItemKey;
  readonly diffIgnore?: readonly string[];
  /** The `-a` values, but for those that look like secrets. */
  readonly args: Readonly<Record<string, string>>;
  /** The names of the others. */
  readonly secretArgs: readonly string[];
  /** Digests of their values, by which later commands mask them in URLs. */
  readonly secretDigests?: readonly string[];
  /** A keyed hash of all of them, by which the same command finds its run. */
  readonly argsDigest: string;
  /** The settings given from outside the spider that decide which pages its callbacks get. */
  readonly overrides: Readonly<Record<string, unknown>>;
  /** A hash of the spider's file, as it was when the run last started. */
  readonly codeDigest: string;
  /** The same for the files and packages that it imports. */
  readonly importsDigest?: string;
  readonly startedAt: number;
  /** When it was last stopped in good order. It is `null` while it runs, and after a crash. */
  readonly stoppedAt: number | null;
  readonly finishedAt: number | null;
  /**
   * Given when it last stopped. A `partial` run exited with 0, and covered only a part of the site, as the user asked.
   * An interrupted run has none, and nor has any that weir stored before it gave verdicts.
   */
  readonly verdict?: 'good' | 'failed' | 'partial';
  /** The sentences that the command printed for a `failed` verdict. */
  readonly failedChecks?: readonly string[];
  /** It last stopped at `maxPages`, `maxItems` or `maxTimeMs`. */
  readonly isLimited?: boolean;
  /** It failed, and the user made it good. */
  readonly isAccepted?: boolean;
  /** What it held back, and would publish if it were accepted. */
  readonly unpublished?: {
    readonly files: readonly UnpublishedFile[];
    readonly hasSinks: boolean;
    /** Present if a file or a sink waited for the run's changes. */
    readonly changes?: readonly UnpublishedFile[];
  };
  /** A reparse that skipped a sink for changes, or delivered none that its crawl held back. The next run has them. */
  readonly passesOnChanges?: boolean;
}

/** A file of `-O`, a database or an object in a bucket. */
export interface UnpublishedFile {
  /** A URL without its password, or a path relative to the store, so that a project can be moved or copied. */
  readonly path: string;
  /** It was named with `-o`. */
  readonly isAppended?: true;
  /** As after the colon of `-O`, if it can have one, and the settings that it was given. */
  readonly format: string;
  readonly settings: object;
}

type Code = Pick<RunRecord, 'codeDigest' | 'importsDigest'>;

export function hasSameCode(a: Code, b: Code): boolean {
  const hasSameImports = a.importsDigest === undefined || (b.importsDigest ?? a.importsDigest) === a.importsDigest;
  return a.codeDigest === b.codeDigest && hasSameImports;
}

export type FrontierKey = [run: number, slotKey: string, rank: number, id: number];

export interface FrontierRecord {
  /** Without its body, if it has one. */
  readonly request: Omit<QueuedRequest, 'body'> & { readonly body?: null };
  readonly fingerprint: string;
  readonly body?: 'text' | 'bytes';
  /** The parts of the request that may hold a credential. */
  readonly encrypted?: string;
  /** The position of the commit that offered it. A start request has none. */
  readonly parent?: number;
}

/** A request's position once it is committed, and until then `QUEUED`, or its key if a later offer may replace it. */
export type SeenState = number | FrontierKey;
export const QUEUED = -1;
/** In place of `QUEUED`, for a start request. */
export const QUEUED_START = -2;

export interface DoneRequest {
  readonly url: string;
  readonly fingerprint: string;
  readonly callback: string;
  readonly login?: QueuedRequest['login'];
  readonly render?: QueuedRequest['render'];
  readonly referrerPolicy?: CallbackOutput['referrerPolicy'];
  readonly dataKey?: string;
  /** What its headers add to its fingerprint. */
  readonly variant?: string;
  /** It led to the same request, made for its callback alone. */
  readonly askedAgain?: boolean;
  /** If it is not the callback. */
  readonly dedupeKey?: string;
  /** The fingerprint of a plain request for its page, if it took another to get it. */
  readonly page?: string;
  /** A redirect led to it, and it led to one. */
  readonly isHop?: boolean;
  readonly redirects?: boolean;
  /** Where it sent its chain next, without a user name or a password. */
  readonly redirectsTo?: string;
  readonly parent?: number;
  readonly failure?: Failure;
  readonly hadNoResponse?: boolean;
  readonly thrown?: Failure;
}

/** The topic of the notes that give the position of each request with a `page`. */
export const LANDED = 'landed';

/** The topic of the notes whose keys are the digests of the passwords that forms have put into URLs. */
export const SECRETS = 'secrets';

/** Whether the page that is stored under the request's fingerprint, if there is one, is the one that it was given. */
export function hadOwnResponse({ askedAgain, hadNoResponse, failure }: DoneRequest): boolean {
  return askedAgain !== true && hadNoResponse !== true && failure?.kind !== 'crash';
}

export function landingKey(page: string, callback: string): string {
  return `${page} ${callback}`;
}

export interface Counters {
  /** The next request's id. */
  arrivals: number;
  /** The next commit's position. */
  commits: number;
  pending: number;
  /** How many start requests have been offered. */
  starts?: number;
  /** Two runs have the same if they got the same items from the same requests. A run of format 1 has none. */
  itemsDigest?: number;
}

export interface Tables {
  readonly meta: Database<unknown, string | [topic: string, key: string | number]>;
  readonly runs: Database<RunRecord, number>;
  readonly frontier: Database<FrontierRecord, FrontierKey>;
  readonly seen: Database<SeenState, [run: number, fingerprint: string, dedupeKey: string]>;
  readonly requests: Database<DoneRequest, [run: number, position: number]>;
  /** JSON Lines. */
  readonly items: Database<string, [run: number, position: number]>;
  readonly notes: Database<unknown, [run: number, topic: string, key: string]>;
}

/** Sorts after every string in a key. */
export const AFTER_ALL: Uint8Array = Buffer.of(0xff);

/** The names that format 1 gave to some fields. */
const OLD_NAMES: ReadonlyMap<string, string> = new Map([
  ['visit', 'request'],
  ['exchange', 'fingerprint'],
  ['seat', 'dedupeKey'],
  ['occasion', 'salt'],
]);
/** The fields whose values may have such fields. */
const NESTED: ReadonlySet<string> = new Set(['request', 'visit', 'hop', 'fallback']);

function rename(record: object): object {
  const entries = Object.entries(record) as [string, object][];
  return Object.fromEntries(
    entries.map(([name, value]) => [OLD_NAMES.get(name) ?? name, NESTED.has(name) ? rename(value) : value]),
  );
}

function upgradeRow(row: object): object {
  return 'exchange' in row ? rename(row) : row;
}

export function openTables(environment: Environment): Tables {
  return {
    meta: environment.table('meta', 'json'),
    runs: environment.table('runs', 'json'),
    frontier: environment.upgradedTable('frontier', upgradeRow),
    seen: environment.table('seen', 'json'),
    requests: environment.upgradedTable('visits', upgradeRow),
    items: environment.table('items', 'string'),
    notes: environment.table('notes', 'json'),
  };
}

export function countersOf({ meta }: Tables, run: number): Counters {
  return (meta.get(['counters', run]) as Counters | undefined) ?? { arrivals: 0, commits: 0, pending: 0 };
}

/** The newest first. */
export function runsIn({ runs }: Tables): RunRecord[] {
  return Array.from(runs.getRange({ reverse: true }), ({ value }) => value);
}
