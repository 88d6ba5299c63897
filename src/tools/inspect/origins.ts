/**
 * Which query gave each field of an item. The callback runs again for each of its queries, with that query's results
 * changed, and a field that then changes depends on it. This also finds the fields that code has worked out.
 */
import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { LoadedSpider } from '../../crawler/executor/project.js';
import { isFilled, ownField } from '../../crawler/model/item-fields.js';
import type { Settings } from '../../crawler/spider/settings.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { Selection } from '../../document/page/selection.js';
import { WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { parseData, parseJson } from '../../util/json.js';
import type { SpiderContext } from '../repair/context.js';
import { callSpider, listAllItems } from '../repair/recording/call.js';
import type { QueryCall, QueryMethod, SpiderQuery } from '../repair/recording/query.js';
import { QueryRecorder } from '../repair/recording/recorder.js';
import { runTrial, type TrialPage } from '../repair/recording/trial.js';
import { squeeze } from '../repair/selectors/page-text.js';
import { shorten, toCell } from './cells.js';
import { LONGEST_FIELD, MOST_FIELDS, readItem } from './items.js';
import { listHighlights } from './selectors.js';
import type { FieldOrigin, OriginQuery, RowPlace } from './views.js';

const MOST_PROBES = 200;
const PROBING_MS = 5000;
const MOST_QUERIES = 6;
const LONGEST_CODE = 200;

/** For each method, a query that finds nothing and one that finds nearly anything. */
const PROBES: Partial<Record<QueryMethod, readonly [nothing: string, anything: string]>> = {
  css: [':not(*)', '*'],
  closest: [':not(*)', '*'],
  matches: [':not(*)', '*'],
  xpath: ['self::*[false()]', 'descendant-or-self::*'],
};

class OriginFinder {
  private readonly item: unknown;
  private readonly calls: Map<SpiderQuery, QueryCall[]> = new Map();
  /** The item as it came out with each query changed. */
  private readonly probed: Map<SpiderQuery, unknown> = new Map();
  /** The item from a second plain run. A time or a counter differs there, and so proves nothing. */
  private repeated: unknown;

  constructor(
    private readonly context: SpiderContext,
    private readonly trial: TrialPage,
    private readonly index: number,
  ) {
    this.item = parseJson(trial.items[index]);
    for (const call of trial.calls) {
      if (!this.calls.has(call.query)) this.calls.set(call.query, []);
      this.calls.get(call.query)?.push(call);
    }
  }

  async probe(loaded: LoadedSpider, settings: Settings): Promise<void> {
    const rerun = async (substitutes: ReadonlyMap<string, string>): Promise<unknown> => {
      const recorder = new QueryRecorder({ files: new Set(), substitutes });
      const items = listAllItems((await callSpider(loaded, settings, this.trial, recorder)).output);
      return items.length === this.trial.items.length ? parseJson(items[this.index]) : undefined;
    };
    this.repeated = await rerun(new Map());
    const end = performance.now() + PROBING_MS;
    for (const query of [...this.calls.keys()].slice(0, MOST_PROBES)) {
      if (performance.now() > end) break;
      const hasFound = this.chooseCalls(query).some(({ found }) => found.length > 0);
      const text = PROBES[query.method]?.[hasFound ? 0 : 1];
      const item = text === undefined ? undefined : await rerun(new Map([[query.key, text]]));
      if (item !== undefined) this.probed.set(query, item);
    }
  }

  explain(name: string, stored: unknown): FieldOrigin {
    const value = ownField(this.item, name);
    const today = isDeepStrictEqual(value, stored) ? null : toCell(value, LONGEST_FIELD);
    const differs = (item: unknown): boolean => !isDeepStrictEqual(ownField(item, name), value);
    const proven = differs(this.repeated)
      ? []
      : [...this.probed].flatMap(([query, item]) => (differs(item) ? query : []));
    const answer = (evidence: FieldOrigin['evidence'], queries: readonly SpiderQuery[]): FieldOrigin => {
      // A container counts only through what is read from it.
      const innermost = queries.filter((query) => !query.descendants.some((inner) => queries.includes(inner)));
      const described = innermost.slice(0, MOST_QUERIES).map((query) => this.describe(query, value));
      return {
        name: maskSecrets(name),
        evidence,
        today,
        queries: described,
        nodes: described.flatMap(({ nodes }) => nodes),
      };
    };
    if (proven.length > 0) return answer('proven', proven);
    const all = [...this.calls.keys()];
    const onItsLine = all.filter(
      (query) => this.readCode(query).startsWith(`${name}:`) && !/,\s*\w+:/.test(this.readCode(query)),
    );
    if (onItsLine.length > 0) return answer('likely', onItsLine);
    const { data } = this.trial.request;
    if (data !== undefined && isFilled(value) && isDeepStrictEqual(ownField(parseData(data), name), value))
      return answer('data', []);
    // A probe that left the field alone has ruled its query out.
    const alike = all.filter(
      (query) =>
        !this.probed.has(query) && this.chooseCalls(query).some((call) => this.findValue(call, value).length > 0),
    );
    return answer(alike.length > 0 ? 'likely' : 'none', alike);
  }

  /** In a loop that makes one call for each item, the item's own. */
  private chooseCalls(query: SpiderQuery): readonly QueryCall[] {
    const calls = this.calls.get(query) ?? [];
    return calls.length === this.trial.items.length ? [calls[this.index]] : calls;
  }

  private findValue({ found }: QueryCall, value: unknown): QueryCall['found'] {
    if (!isFilled(value) || (typeof value !== 'string' && typeof value !== 'number')) return [];
    const wanted = squeeze(String(value));
    return found.filter((result) => squeeze(new Selection(this.trial.page.tree, result).text()) === wanted);
  }

  private chooseResults(query: SpiderQuery, value: unknown): QueryCall['found'] {
    const taken = (call: QueryCall): QueryCall =>
      query.takes === 'first' ? { ...call, found: call.found.slice(0, 1) } : call;
    const own = this.chooseCalls(query).map(taken);
    const isPerItem =
      own.length === 1 &&
      this.calls.get(query)?.length === 1 &&
      own[0].found.length === this.trial.items.length &&
      typeof value !== 'object';
    const guess = isPerItem ? [{ ...own[0], found: [own[0].found[this.index]] }] : own;
    // The spider may have sorted its items, so an equal value outranks a place in the order.
    for (const calls of [guess, (this.calls.get(query) ?? []).map(taken)]) {
      const equal = calls.flatMap((call) => this.findValue(call, value));
      if (equal.length > 0) return equal;
    }
    return guess.flatMap(({ found }) => found);
  }

  private readCode({ position }: SpiderQuery): string {
    const content = position && this.context.source.contents.get(position.file);
    return content?.toString().split('\n', position?.line).at(-1)?.trim() ?? '';
  }

  private describe(query: SpiderQuery, value: unknown): OriginQuery {
    const chain: OriginQuery['chain'][number][] = [];
    for (let step: SpiderQuery | undefined = query; step !== undefined; step = step.parent)
      chain.unshift({ method: step.method, query: shorten(step.text, LONGEST_FIELD) });
    const { position } = query;
    const code = shorten(this.readCode(query), LONGEST_CODE);
    return {
      chain,
      source:
        position === undefined ? null : { file: relative(this.context.root, position.file), line: position.line, code },
      nodes: listHighlights(this.trial.page.tree, this.chooseResults(query, value)),
    };
  }
}

/** Today's code may yield the page's items in another order, or leave some out. */
function findCounterpart(stored: Readonly<Record<string, unknown>>, items: readonly string[], index: number): number {
  const shared = items
    .map(parseJson)
    .map((item) => Object.keys(stored).filter((name) => isDeepStrictEqual(ownField(item, name), stored[name])).length);
  const most = shared.reduce((a, b) => Math.max(a, b));
  return shared[index] === most ? index : shared.indexOf(most);
}

/** It runs today's code of the spider, on the item's page and on those that led to it. */
export async function findOrigins(context: SpiderContext, run: RunRecord, place: RowPlace): Promise<FieldOrigin[]> {
  const stored = readItem(context.store, run, place);
  const pages = context.openRun(run);
  const only = pages.pages.filter(({ position }) => position === place[0]);
  return context.withSpider(pages, [], async (loaded) => {
    const recorder = new QueryRecorder({ files: context.source.files });
    for await (const trial of runTrial(loaded, pages, { recorder, only })) {
      if (trial.error !== undefined)
        throw new WeirError(`Today's ${trial.request.callback}() throws on this page: ${trial.error}`);
      if (trial.items.length === 0)
        throw new WeirError(`Today's ${trial.request.callback}() yields no item on this page.`);
      const finder = new OriginFinder(context, trial, findCounterpart(stored, trial.items, place[1]));
      await finder.probe(loaded, pages.settings);
      return Object.entries(stored)
        .slice(0, MOST_FIELDS)
        .map(([name, value]) => finder.explain(name, value));
    }
    throw new WeirError('This item did not come from a stored page, so no query gave its fields.');
  });
}
