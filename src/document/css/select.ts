import { QueryError } from '../../util/errors.js';
import { memoize } from '../../util/memoize.js';
import { NONE } from '../tree/layout.js';
import { inDocumentOrder, type NodeRef, outermost } from '../tree/node-ref.js';
import { perTree } from '../tree/per-tree.js';
import { type NodeId, ROOT } from '../tree/records.js';
import { isMuchQueried, keepingRepeats } from '../tree/repeats.js';
import { copySubtrees } from '../tree/subtrees.js';
import type { Tree } from '../tree/tree.js';
import { SelectorBinder } from './bind.js';
import type { Matcher } from './matcher.js';
import { parseSelectors } from './parser.js';
import { firstAlong } from './relations.js';
import { bindSearch } from './search.js';
import type { Branch } from './syntax.js';
import type { Search } from './walks.js';

const PARSED_QUERIES = 1000;
const BOUND_QUERIES = 250;

const parseForHtml = memoize(PARSED_QUERIES, (query) => parseSelectors(query, false));
const parseForXml = memoize(PARSED_QUERIES, (query) => parseSelectors(query, true));

function parse(tree: Tree, query: string): readonly Branch[] {
  return tree.isXml ? parseForXml(query) : parseForHtml(query);
}

function run(searches: readonly Search[], scopes: readonly NodeId[], wantsFirst: boolean): NodeRef[] {
  const found: NodeRef[] = [];
  for (const search of searches) search(scopes, found, wantsFirst);
  return inDocumentOrder(found);
}

/** A query on one tree. Its scopes are in document order. */
export interface BoundCss {
  /** What it finds under any of `scopes`. As in `querySelectorAll`, the ancestors that it names may lie outside them. */
  readonly all: (scopes: readonly NodeId[]) => readonly NodeRef[];
  /** The first of those, or `NONE`. */
  readonly first: (scopes: readonly NodeId[]) => NodeRef;
}

function bindQuery(tree: Tree, query: string): BoundCss {
  tree.bindings++;
  const searches = parse(tree, query).map((branch) => bindSearch(tree, branch));
  return {
    all: keepingRepeats((scopes) => run(searches, scopes, false)),
    first: keepingRepeats((scopes) => run(searches, scopes, true)[0] ?? NONE),
  };
}

/** A loop over cards asks one query many times, and what it learnt about their ancestors and siblings carries over. */
const queriesOf = perTree((tree) => memoize(BOUND_QUERIES, (query) => bindQuery(tree, query)));

/** Most queries on the whole page are put once, and are not worth keeping. */
export function bindCss(tree: Tree, scopes: readonly NodeId[], query: string): BoundCss {
  return scopes[0] === ROOT && !isMuchQueried(tree) ? bindQuery(tree, query) : queriesOf(tree)(query);
}

export function selectCss(tree: Tree, scopes: readonly NodeId[], query: string): readonly NodeRef[] {
  return bindCss(tree, scopes, query).all(scopes);
}

export function selectFirstCss(tree: Tree, scopes: readonly NodeId[], query: string): NodeRef {
  return bindCss(tree, scopes, query).first(scopes);
}

export function checkGivesElements(tree: Tree, query: string): void {
  const branch = parse(tree, query).find(({ target }) => target.kind !== 'element');
  if (branch === undefined) return;
  throw new QueryError('CSS selector', 'elements are needed here, not "::text" or "::attr()"', query, branch.targetAt);
}

interface ElementTest {
  readonly matches: Matcher;
  readonly closest: (element: NodeId) => NodeId;
}

/** Gives the test for a scope. Only a query that uses `:scope` needs a new one each time. */
function bindTest(tree: Tree, query: string): (scope: NodeId) => ElementTest {
  checkGivesElements(tree, query);
  const branches = parse(tree, query);
  const led = branches.find(({ selector }) => selector[0].combinator !== null);
  if (led !== undefined) throw new QueryError('CSS selector', "a combinator can't come first here", query, led.at);
  const bind = (scope: NodeId): ElementTest => {
    const matches = new SelectorBinder(tree, scope).list(branches.map(({ selector }) => selector));
    return { matches, closest: firstAlong((element) => tree.parentElement(element), matches) };
  };
  if (branches.some(({ scopeCount }) => scopeCount > 0)) return bind;
  const test = bind(NONE);
  return () => test;
}

const testsOf = perTree((tree) => memoize(BOUND_QUERIES, (query) => bindTest(tree, query)));

/** `element` may be `NONE`, which matches nothing. */
export function matchesCss(tree: Tree, element: NodeId, query: string): boolean {
  const { matches } = testsOf(tree)(query)(element);
  return element !== NONE && matches(element);
}

/** The nearest of `element` and its ancestors that matches, or `NONE`. */
export function closestCss(tree: Tree, element: NodeId, query: string): NodeId {
  return testsOf(tree)(query)(element).closest(element);
}

/** A new tree: a fragment whose children are the outermost elements that `query` matches. */
export function keepOnly(tree: Tree, query: string): Tree {
  checkGivesElements(tree, query);
  return copySubtrees(tree, outermost(tree, selectCss(tree, [ROOT], query)));
}
