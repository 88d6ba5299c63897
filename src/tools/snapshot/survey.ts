/** Runs today's spider over all that a stored run's callbacks got, each page with the request that the spider makes for it. */
import { errorCallbackOf } from '../../crawler/executor/inline-executor.js';
import type { LoadedSpider } from '../../crawler/executor/project.js';
import { FieldSnapshots } from '../../crawler/executor/state/fields.js';
import { onlyLooked } from '../../crawler/model/dedupe-key.js';
import type { QueuedRequest } from '../../crawler/model/queued-request.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import type { Settings } from '../../crawler/spider/settings.js';
import type { CommittedRequest, RunHistory } from '../../crawler/storage/history.js';
import type { FailureKind } from '../../document/request/request.js';
import { maskSecrets, stripUserInfo } from '../../util/masking.js';
import { canonicalUrl } from '../../util/urls.js';
import type { QueryRecorder } from '../repair/recording/recorder.js';
import { type CallResult, callSpider, readStartRequests } from './call.js';

/** A crawl gives these to no error callback, and only a reparse has `missing`. */
const UNHANDLED: ReadonlySet<FailureKind> = new Set(['crash', 'skipped', 'missing']);
const KEEPS_METHOD = [307, 308];
/** Larger state is not compared after each page, which would take quadratic time. */
const MOST_TOKENS_COMPARED = 2000;
/** From the exact to the loose: a URL may have had another key in it, or the time. */
const SPELLINGS: readonly ((url: string) => string)[] = [
  (url) => url,
  (url) => canonicalUrl(maskSecrets(url)),
  (url) => stripUserInfo(url).replaceAll(/(?<==)\d{10,}\b/g, ''),
];

export interface SurveyedRun {
  readonly history: RunHistory;
  readonly settings: Settings;
  read(fingerprint: string): Promise<StoredResponse | undefined>;
}

/** One call of a callback, which could become a snapshot. */
export interface SurveyedPage {
  readonly done: CommittedRequest;
  readonly request: QueuedRequest;
  /** The page whose callback asked for it. */
  readonly parent: SurveyedPage | undefined;
  readonly bytes: number;
  readonly changesState: boolean;
  readonly hasReadRequest: boolean;
}

export interface SurveyListener {
  /** Each request that the spider makes, whether the run has its page or not. */
  onRequest(request: QueuedRequest): void;
  onCall(page: SurveyedPage, result: CallResult): void;
}

interface Asked {
  readonly request: QueuedRequest;
  readonly parent: SurveyedPage | undefined;
}

type Child = Pick<CommittedRequest, 'position' | 'url' | 'callback'>;

function groupBy<Value, Key>(values: Iterable<Value>, readKey: (value: Value) => Key): Map<Key, Value[]> {
  const groups = new Map<Key, Value[]>();
  for (const value of values) {
    const key = readKey(value);
    if (groups.get(key)?.push(value) === undefined) groups.set(key, [value]);
  }
  return groups;
}

/** Pairs what the run fetched for a page with what the spider now yields there. */
function* matchRequests(
  children: readonly Child[],
  requests: readonly QueuedRequest[],
): Iterable<[Child, QueuedRequest]> {
  let left = children;
  const unused = new Set(requests);
  for (const spell of SPELLINGS) {
    if (left.length === 0) return;
    const byUrl = groupBy(unused, ({ url }) => spell(url));
    const unmatched: Child[] = [];
    for (const child of left) {
      const same = byUrl.get(spell(child.url)) ?? [];
      const own = same.findIndex(({ callback }) => callback === child.callback);
      const request = same.splice(Math.max(own, 0), 1).at(0);
      if (request === undefined) unmatched.push(child);
      else if (unused.delete(request)) yield [child, request];
    }
    left = unmatched;
  }
}

/** The spider is open. Gives the number of pages that it no longer asks for, or that the cache lacks. */
export async function surveyRun(
  loaded: LoadedSpider,
  run: SurveyedRun,
  recorder: QueryRecorder,
  listener: SurveyListener,
): Promise<number> {
  const { history, settings } = run;
  const children = groupBy(
    Array.from(history.requests(), ({ position, url, callback, parent }) => ({ position, url, callback, parent })),
    ({ parent }) => parent,
  );
  const asked = new Map<number, Asked>();
  const offer = (requests: readonly QueuedRequest[], parent?: SurveyedPage): void => {
    for (const request of requests) listener.onRequest(request);
    for (const [{ position, url }, request] of matchRequests(children.get(parent?.done.position) ?? [], requests))
      asked.set(position, { request: { ...request, url }, parent });
  };
  const passOn = async (done: CommittedRequest, { request, parent }: Asked): Promise<void> => {
    const isKept =
      done.askedAgain === true ||
      request.method === 'GET' ||
      KEEPS_METHOD.includes((await run.read(done.fingerprint))?.status ?? 0);
    const next = isKept ? request : { ...request, method: 'GET', body: null };
    const { redirectedFrom: earlier } = request;
    const redirectedFrom = done.askedAgain === true ? earlier : [...(earlier ?? []), done.url];
    for (const { position, url } of children.get(done.position) ?? [])
      asked.set(position, { request: { ...next, url, redirectedFrom }, parent });
  };

  offer(await readStartRequests(loaded, history.length + history.pending));
  const state = new FieldSnapshots(loaded.spider);
  let skipped = 0;
  for (const done of history.requests()) {
    const { position, url, callback, failure } = done;
    // A start request needs no match: its URL may have come from a file or a pipe.
    const start = { url, method: 'GET', headers: {}, body: null, callback: callback || 'parse', depth: 0 };
    const own = asked.get(position) ?? (done.parent === undefined ? { request: start, parent: undefined } : undefined);
    asked.delete(position);
    if (done.redirects === true || done.askedAgain === true) {
      if (own !== undefined) await passOn(done, own);
      continue;
    }
    if (failure === undefined ? onlyLooked(done) || done.hadNoResponse === true : UNHANDLED.has(failure.kind)) continue;
    if (failure !== undefined && (own === undefined || errorCallbackOf(loaded.spider, own.request) === undefined))
      continue;
    const response = own === undefined || failure !== undefined ? undefined : await run.read(done.fingerprint);
    if (own === undefined || (response ?? failure) === undefined) {
      skipped++;
      continue;
    }
    const knownFiles = history.itemsAt(position)?.split('\n') ?? [];
    const result = await callSpider(
      loaded,
      settings,
      { request: own.request, response, failure, knownFiles },
      recorder,
    );
    const page = {
      ...own,
      done,
      bytes: response?.body.length ?? 0,
      changesState: state.look(MOST_TOKENS_COMPARED).length > 0,
      hasReadRequest: result.hasReadRequest,
    };
    listener.onCall(page, result);
    offer(result.output.requests, page);
  }
  return skipped;
}
