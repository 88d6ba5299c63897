/** Which function answers each question. These run in a reader, and never in the server. */
import { basename } from 'node:path';
import { findRun } from '../../crawler/replay/runs.js';
import { readChanges } from '../inspect/changes.js';
import { listItems, readItemFields } from '../inspect/items.js';
import { findOrigins } from '../inspect/origins.js';
import { readPageView, readSource } from '../inspect/page.js';
import { proposeRepairs } from '../inspect/repair.js';
import { countCallbacks, listRequests } from '../inspect/requests.js';
import { listRunRows, readRunOverview } from '../inspect/runs.js';
import { matchQuery, measureCoverage, suggestForElement } from '../inspect/selectors.js';
import type { ReadWatcher } from '../inspect/watch.js';
import type { QuestionParameters } from './parameters.js';
import type { Answers, Question } from './protocol.js';
import type { Workspace } from './workspace.js';

type Answerer<Value> = (workspace: Workspace, given: QuestionParameters, watch: ReadWatcher<Value>) => Promise<Value>;

export const ANSWERERS: { readonly [Name in Question]: Answerer<Answers[Name]> } = {
  prepare: async (workspace, given) =>
    given.text('run') === undefined ? null : workspace.withPages(given.number('run'), async () => null),
  runs: async (workspace) => ({
    project: basename(workspace.root),
    runs: workspace.hasStore ? await workspace.withStore(listRunRows) : [],
  }),
  run: (workspace, given) => workspace.withRun(given.number('run'), readRunOverview),
  items: (workspace, given, watch) =>
    workspace.withRun(given.number('run'), (store, run) =>
      listItems(store, run, { ...given.range, search: given.text('search'), empty: given.text('empty') }, watch),
    ),
  item: (workspace, given) =>
    workspace.withRun(given.number('run'), (store, run) => readItemFields(store, run, given.place('item'))),
  origins: (workspace, given) =>
    workspace.withSpider(given.number('run'), (context, run) => findOrigins(context, run, given.place('item'))),
  changes: (workspace, given, { signal }) =>
    workspace.withPages(given.number('run'), ({ store, run }) =>
      readChanges(store, findRun(store, given.number('from')), run, signal),
    ),
  requests: (workspace, given, watch) =>
    workspace.withRun(given.number('run'), (store, run) => {
      const filter = {
        search: given.text('search'),
        callback: given.text('callback'),
        onlyProblems: given.text('problems') !== undefined,
      };
      return listRequests(store, run, { ...given.range, ...filter }, watch);
    }),
  callbacks: (workspace, given, watch) =>
    workspace.withRun(given.number('run'), (store, run) => countCallbacks(store, run, watch)),
  page: (workspace, given) =>
    workspace.withPages(given.number('run'), (reader) => readPageView(reader, given.number('position'))),
  source: (workspace, given) =>
    workspace.withPages(given.number('run'), (reader) => readSource(reader, given.number('position'))),
  matches: (workspace, given) =>
    workspace.withPages(given.number('run'), async (reader) =>
      matchQuery(await reader.pageAt(given.number('position')), given.query, given.language),
    ),
  coverage: (workspace, given, watch) =>
    workspace.withPages(given.number('run'), (reader) =>
      measureCoverage(reader, given.text('callback') ?? '', given, watch),
    ),
  suggestions: (workspace, given) =>
    workspace.withPages(given.number('run'), (reader) =>
      suggestForElement(reader, given.number('position'), given.number('node'), given.language ?? 'css'),
    ),
  repair: (workspace, given) => workspace.withSpider(given.number('run'), proposeRepairs),
};
