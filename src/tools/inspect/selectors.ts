/** Tries a query on one stored page and on all of a callback's, and suggests queries for an element. */
import { pageOf } from '../../crawler/executor/inline-executor.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import type { DoneRequest } from '../../crawler/storage/tables.js';
import type { Page } from '../../document/page/page.js';
import { isSuccess } from '../../document/request/statuses.js';
import { NodeKind, NONE } from '../../document/tree/layout.js';
import { nodeOfRef, type NodeRef } from '../../document/tree/node-ref.js';
import { type NodeId, ROOT } from '../../document/tree/records.js';
import type { Tree } from '../../document/tree/tree.js';
import { PageLimitError, WeirError } from '../../util/errors.js';
import { listResults } from '../repair/recording/query.js';
import { isPage } from '../repair/recording/run-pages.js';
import { type QueryScore, QueryTally } from '../repair/score.js';
import { listAttributes } from '../repair/selectors/page-text.js';
import { rankSuggestions, type Suggestion, suggestForNode } from '../repair/suggest.js';
import { checkQuery, hintsFor, languageOf, trace } from '../why/explain.js';
import { maskText, shorten } from './cells.js';
import type { PageReader } from './requests.js';
import type { ElementChoices, QueryCoverage, QueryLanguage, QueryMatches } from './views.js';
import { type ReadWatcher, Slices } from './watch.js';

const MOST_HIGHLIGHTS = 2000;
const MOST_RESULTS = 50;
const MOST_HINTS = 4;
const LONGEST_RESULT = 300;
/** Where `QueryTally` cuts a value. */
const LONGEST_SCORED = 200;
const SAMPLED_PAGES = 50;
const PAGES_AHEAD = 16;
const LARGEST_PAGE_AHEAD = 4 * 2 ** 20;
const SHOWN_FOR_FIRST = 3;
const RANKED_FOR_TARGET = 10;
const SHOWN_ANCESTORS = 8;
/** The attributes that people scrape. */
const VALUE_ATTRIBUTES = /^(?:href|src|content|datetime|value)$/;

/** The element that is a result, or that holds it. */
export function findElement(tree: Tree, result: NodeRef): NodeId {
  const node = nodeOfRef(result);
  return tree.isElement(node) ? node : tree.parentElement(node);
}

export function listHighlights(tree: Tree, results: readonly (NodeRef | string)[]): NodeId[] {
  const nodes = results
    .slice(0, MOST_HIGHLIGHTS)
    .flatMap((result) => (typeof result === 'string' ? [] : findElement(tree, result)));
  return [...new Set(nodes)].filter((node) => node !== NONE);
}

function listHints(page: Page, language: QueryLanguage, query: string): QueryMatches['hints'] {
  const hints = trace(page, language, query).flatMap(({ stop }) => (stop === undefined ? [] : hintsFor(stop)));
  return hints
    .slice(0, MOST_HINTS)
    .map(({ message, fix }) => ({ message: maskText(message), fix: fix && maskText(fix) }));
}

export function matchQuery(page: Page, query: string, language: QueryLanguage = languageOf(query)): QueryMatches {
  const list = page[language](query);
  const found = listResults(list);
  return {
    language,
    count: found.length,
    nodes: listHighlights(page.tree, found),
    results: found.slice(0, MOST_RESULTS).map((result, index) => ({
      node: listHighlights(page.tree, [result]).at(0) ?? null,
      text: shorten(list.at(index)?.get() ?? '', LONGEST_RESULT),
    })),
    hints: found.length === 0 ? listHints(page, language, query) : [],
  };
}

interface DuePage {
  readonly position: number;
  readonly request: DoneRequest;
  readonly unpacked: Promise<StoredResponse | undefined>;
}

/** A callback's pages, each named by its position. */
class CallbackPages implements AsyncIterable<{ page: Page; name: string }> {
  lost: number = 0;
  position: number = 0;

  /** `stride` is the least distance between two pages. */
  constructor(
    private readonly reader: PageReader,
    private readonly callback: string,
    private readonly stride: number = 1,
  ) {}

  async *[Symbol.asyncIterator](): AsyncIterator<{ page: Page; name: string }> {
    const { reader } = this;
    for (const { position, request, unpacked } of this.listAhead()) {
      this.position = position;
      const page = await unpacked
        .then((response) => (response ? pageOf(response, reader.settings) : reader.read(request)))
        .catch((error: unknown) => {
          if (error instanceof PageLimitError) return undefined;
          throw error;
        });
      if (page === undefined) this.lost++;
      // An import has its redirects and its errors among its pages.
      else if (this.callback !== '' || isSuccess(page.status)) yield { page, name: String(position) };
    }
    this.position = reader.history.length;
  }

  /** Other threads unpack the next pages meanwhile. One that they don't is read in its turn. */
  private *listAhead(): Iterable<DuePage> {
    const { reader } = this;
    const due: DuePage[] = [];
    for (let position = 0, { length } = reader.history; position < length; position++) {
      const request = reader.requestAt(position);
      if (request.callback !== this.callback || !isPage(request)) continue;
      const unpacked = reader.store.cache
        .getAhead(reader.sources[0], request.fingerprint, (bytes) => bytes <= LARGEST_PAGE_AHEAD)
        .catch(() => undefined);
      if (due.push({ position, request, unpacked }) > PAGES_AHEAD) yield* due.splice(0, 1);
      position += this.stride - 1;
    }
    yield* due;
  }
}

/** Half a secret can't be told for one, so a value that was cut loses the word in which it ends. */
function maskScored(value: string): string {
  if (value.length < LONGEST_SCORED) return maskText(value);
  return `${maskText(value.replace(/[\w!$%'()*+,.:;@~-]+$/, '')).toWellFormed()}…`;
}

export async function measureCoverage(
  reader: PageReader,
  callback: string,
  { query, language = languageOf(query) }: { readonly query: string; readonly language?: QueryLanguage },
  watch: ReadWatcher<QueryCoverage>,
): Promise<QueryCoverage> {
  checkQuery(language, query);
  const pages = new CallbackPages(reader, callback);
  const describe = (score: QueryScore): QueryCoverage => ({
    pages: score.pages,
    withValue: score.pagesMatched,
    blank: score.pagesBlank,
    withSeveral: score.pagesWithSeveral,
    lost: pages.lost,
    distinctValues: score.distinctValues,
    values: score.values.map((each) => ({ value: maskScored(each.value), pages: each.pages })),
    failures: score.failures.map((name) => reader.linkTo(Number(name))),
    progress: Math.min(pages.position / Math.max(reader.history.length, 1), 1),
  });
  const [tally, slices] = [new QueryTally({ language, query }), new Slices(watch)];
  for await (const { page, name } of pages) {
    tally.add(page, name);
    if (slices.isOver) await slices.pause(describe(tally.score));
  }
  return describe(tally.score);
}

function labelElement(tree: Tree, element: NodeId): string {
  const id = tree.attributeNamed(element, 'id');
  const [first] = tree.attributeNamed(element, 'class')?.trim().split(/\s+/, 1) ?? [];
  return shorten(tree.tagName(element) + (id ? `#${id}` : first ? `.${first}` : ''), 40);
}

/** What someone who clicks an element may want of it, the likeliest first. */
function listTargets(tree: Tree, element: NodeId): NodeRef[] {
  const texts: NodeId[] = [];
  for (let child = tree.firstChild(element); child !== NONE; child = tree.nextSibling(child))
    if (tree.kind(child) === NodeKind.Text && /\S/.test(tree.data(child))) texts.push(child);
  const attributes = listAttributes(tree, element).flatMap(({ name, ref }) => (VALUE_ATTRIBUTES.test(name) ? ref : []));
  if (texts.length === 1 && tree.firstElementChild(element) === NONE) return [texts[0], ...attributes];
  return /\S/.test(tree.textContent(element))
    ? [element, ...texts.slice(0, 1), ...attributes]
    : [...attributes, element];
}

/** The first few, and the best that also finds the element's like on other cards. */
function chooseShown<Each extends Suggestion>(suggestions: readonly Each[], most: number): Each[] {
  const several = suggestions.find(({ matches, isBrittle }) => matches > 1 && !isBrittle);
  return suggestions.filter((each, at) => at < most || each === several);
}

/** A page, and others of its callback from all over the run. */
async function* samplePages(
  reader: PageReader,
  position: number,
  page: Page,
): AsyncIterable<{ page: Page; name: string }> {
  const stride = Math.ceil(reader.history.length / SAMPLED_PAGES);
  yield { page, name: String(position) };
  for await (const other of new CallbackPages(reader, reader.requestAt(position).callback, stride))
    if (other.name !== String(position)) yield other;
}

export async function suggestForElement(
  reader: PageReader,
  position: number,
  element: NodeId,
  language: QueryLanguage,
): Promise<ElementChoices> {
  const page = await reader.pageAt(position);
  const { tree } = page;
  if (element >= tree.end(ROOT) || !tree.isElement(element)) throw new WeirError('The page has no such element.');
  const targets = listTargets(tree, element);
  // A query that spells out a secret would either show it or, once masked, find nothing.
  const found = targets
    .flatMap((target) => chooseShown(suggestForNode(page, target, language), RANKED_FOR_TARGET))
    .filter(({ query }) => maskText(query) === query);
  const ranked = await rankSuggestions(found, samplePages(reader, position, page));
  const path: ElementChoices['path'][number][] = [];
  for (let node = element; node !== NONE && path.length < SHOWN_ANCESTORS; node = tree.parentElement(node))
    path.unshift({ node, label: labelElement(tree, node) });
  return {
    path,
    sampledPages: ranked.at(0)?.score.pages ?? 0,
    suggestions: targets
      .flatMap((target, at) =>
        chooseShown(
          ranked.filter(({ node }) => node === target),
          at === 0 ? SHOWN_FOR_FIRST : 1,
        ),
      )
      .map(({ query, value, matches, isBrittle, score }) => ({
        query,
        value: shorten(value, LONGEST_RESULT),
        matches,
        isBrittle,
        pagesMatched: score.pagesMatched + score.pagesBlank,
      })),
  };
}
