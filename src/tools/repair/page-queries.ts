/** What a callback asks of one stored page, and what it gets, as plain data. */
import { relative } from 'node:path';
import { Selection } from '../../document/page/selection.js';
import type { NodeRef } from '../../document/tree/node-ref.js';
import { parseJson } from '../../util/json.js';
import type { SpiderContext } from './context.js';
import type { QueryMethod, SourcePosition } from './recording/query.js';
import { QueryRecorder } from './recording/recorder.js';
import type { RunPage, RunPages } from './recording/run-pages.js';
import type { TrialPage } from './recording/trial.js';

export interface PageQuery {
  readonly method: QueryMethod;
  readonly query: string;
  /** The same for each call of this query on this kind of place, on any page. */
  readonly key: string;
  /** The file is relative to the project. */
  readonly position: SourcePosition | null;
  /** The index of the call on whose result this one ran. */
  readonly parent: number | null;
  /** Nodes of the page's tree. An attribute is its element's number plus a fraction. */
  readonly nodes: NodeRef[];
  /** The text of each result. */
  readonly values: string[];
}

export interface PageQueries {
  readonly callback: string;
  /** In the order of the calls. */
  readonly queries: PageQuery[];
  readonly items: unknown[];
  readonly requests: { readonly url: string; readonly callback: string }[];
  readonly error: string | null;
}

function describeCalls({ page, request, calls, items, requests, error }: TrialPage, root: string): PageQueries {
  const indexes = new Map(calls.map((call, index) => [call, index]));
  return {
    callback: request.callback,
    queries: calls.map(({ query: { method, text, key, position }, parent, found }) => ({
      method,
      query: text,
      key,
      position: position === undefined ? null : { file: relative(root, position.file), line: position.line },
      parent: (parent && indexes.get(parent)) ?? null,
      nodes: found.filter((result) => typeof result === 'number'),
      values: found.map((result) => new Selection(page.tree, result).text()),
    })),
    items: items.map(parseJson),
    requests: requests.map(({ url, callback }) => ({ url, callback })),
    error: error ?? null,
  };
}

/** Gives nothing if the cache doesn't have the page. */
export async function recordQueries(
  context: SpiderContext,
  run: RunPages,
  page: RunPage,
): Promise<PageQueries | undefined> {
  let result: PageQueries | undefined;
  const recorder = new QueryRecorder({ files: context.source.files });
  await context.runTrial(run, { recorder, only: [page] }, (trial) => (result = describeCalls(trial, context.root)));
  return result;
}
