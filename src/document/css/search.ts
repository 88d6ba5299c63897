/** Plans how one branch of a query is run on a list of scopes. */
import { NodeKind, NONE } from '../tree/layout.js';
import { inDocumentOrder, type NodeRef, outermost } from '../tree/node-ref.js';
import type { NodeId } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { SelectorBinder } from './bind.js';
import { ALWAYS, anyOf, type Matcher } from './matcher.js';
import { wholeMatcher } from './names.js';
import { rangesOf } from './narrowing.js';
import { before } from './relations.js';
import type { Branch, ComplexSelector, Compound } from './syntax.js';
import { bindCollector, ELEMENTS, type Collector, type Search, WALKS } from './walks.js';

/** Each pruned step binds all the steps after it. */
const MAX_PRUNED_STEPS = 8;

function isUniversal({ type, parts }: Compound): boolean {
  return type.name === null && type.prefix === null && parts.length === 0;
}

function isSideways({ combinator }: Compound): boolean {
  return combinator === '+' || combinator === '~';
}

/** The scopes, with each template's content in its place. */
function interiors(tree: Tree, scopes: readonly NodeId[]): readonly NodeId[] {
  if (scopes.every((scope) => tree.interior(scope) === scope)) return scopes;
  return inDocumentOrder(scopes.map((scope) => tree.interior(scope)));
}

/** What `:scope` stands for: on a document, that is its root element. */
function anchorOf(tree: Tree, scope: NodeId): NodeId {
  const root = tree.kind(scope) === NodeKind.Document ? tree.firstElementChild(scope) : NONE;
  return root === NONE ? scope : root;
}

/** Takes from the scopes themselves. */
function bindOwn(tree: Tree, { take, takesSubtree }: Collector): Search {
  return (scopes, found) => {
    const contents = interiors(tree, scopes);
    const holders = contents === scopes ? scopes : inDocumentOrder([...scopes, ...contents]);
    for (const holder of takesSubtree ? outermost(tree, holders) : holders) take(holder, found);
  };
}

/** Whether an element has anything for a branch's target to take. */
function bindYields(tree: Tree, { target, takesSubtree }: Collector): Matcher {
  if (target.kind === 'element') return ALWAYS;
  const { take } = bindCollector(tree, target, false);
  const yields: Matcher = (element) => {
    const found: NodeRef[] = [];
    take(element, found);
    return found.length > 0;
  };
  return takesSubtree ? anyOf([yields, before(tree, ' ', yields)]) : yields;
}

/** Goes from the scopes to the right, a set of nodes at a time, so that a list of nested scopes costs one pass. */
function bindSteps(tree: Tree, binder: SelectorBinder, compounds: ComplexSelector, collector: Collector): Search {
  // A step to later siblings keeps only those that lead to a result, so that the first of them leads to the first result.
  const isPruned = compounds.map(
    ({ combinator }, index) => combinator === '~' && compounds.length - index <= MAX_PRUNED_STEPS,
  );
  const steps = compounds.map((compound, index) => {
    // Subtrees may nest, so they are taken once the last set is known.
    const takes = index === compounds.length - 1 && !collector.takesSubtree ? collector : ELEMENTS;
    const further = isPruned[index] ? binder.relative(compounds.slice(index + 1), bindYields(tree, collector)) : ALWAYS;
    const filter = { ...binder.compound(compound, further), narrow: () => rangesOf(tree, [compound]) };
    return WALKS[compound.combinator ?? ' '](tree, filter, takes);
  });
  if (collector.takesSubtree) {
    steps.push((nodes, found) => outermost(tree, nodes).forEach((node) => collector.take(node, found)));
  }
  return (anchors, found, wantsFirst) => {
    let nodes = isSideways(compounds[0]) ? anchors : interiors(tree, anchors);
    for (let step = 0; step < steps.length - 1; step++) {
      const reached: NodeId[] = [];
      steps[step](nodes, reached, wantsFirst && isPruned[step]);
      nodes = inDocumentOrder(reached);
    }
    steps[steps.length - 1](nodes, found, wantsFirst);
  };
}

/** A selector that starts with `:scope`. As in `querySelectorAll`, it finds no element but those inside the scope. */
function bindScoped(
  tree: Tree,
  binder: SelectorBinder,
  [first, ...rest]: ComplexSelector,
  collector: Collector,
): Search {
  if (rest.length > 0 && isSideways(rest[0])) return () => {};
  const own = { ...first, parts: first.parts.filter(({ kind }) => kind !== 'scope') };
  const matches = wholeMatcher(tree, binder.compound(own));
  const isAnchor = (node: NodeId): boolean => isUniversal(own) || (tree.isElement(node) && matches(node));
  const follow = rest.length > 0 ? bindSteps(tree, binder, rest, collector) : bindOwn(tree, collector);
  const givesScope = rest.length === 0 && collector === ELEMENTS;
  return (scopes, found, wantsFirst) => {
    const holders = givesScope ? scopes.filter((scope) => anchorOf(tree, scope) !== scope) : scopes;
    follow(holders.map((scope) => anchorOf(tree, scope)).filter(isAnchor), found, wantsFirst);
  };
}

function bindBranch(tree: Tree, branch: Branch, scope: NodeId): Search {
  const binder = new SelectorBinder(tree, scope);
  const last = branch.selector[branch.selector.length - 1];
  // As in Scrapy, ::text and ::attr() after a space, or alone, take from a whole subtree, its root included.
  const takesSubtree = branch.target.kind !== 'element' && isUniversal(last) && (last.combinator ?? ' ') === ' ';
  const selector = takesSubtree ? branch.selector.slice(0, -1) : branch.selector;
  const collector = bindCollector(tree, branch.target, takesSubtree);
  if (selector.length === 0) return bindOwn(tree, collector);
  if (selector[0].combinator !== null) {
    const follow = bindSteps(tree, binder, selector, collector);
    return (scopes, found, wantsFirst) =>
      follow(
        scopes.map((node) => anchorOf(tree, node)),
        found,
        wantsFirst,
      );
  }
  if (selector[0].parts.some(({ kind }) => kind === 'scope')) return bindScoped(tree, binder, selector, collector);
  const { pattern, matches } = binder.chain(selector);
  const scan = WALKS[' '](tree, { pattern, matches, narrow: () => rangesOf(tree, selector) }, collector);
  return (scopes, found, wantsFirst) => scan(interiors(tree, scopes), found, wantsFirst);
}

export function bindSearch(tree: Tree, branch: Branch): Search {
  const [{ combinator, parts }] = branch.selector;
  const leadingScopes = combinator === null ? parts.filter(({ kind }) => kind === 'scope').length : 0;
  if (branch.scopeCount === leadingScopes) return bindBranch(tree, branch, NONE);
  // Anywhere else, :scope makes what is remembered of one scope useless for the next.
  return (scopes, found, wantsFirst) => {
    for (const scope of scopes) bindBranch(tree, branch, anchorOf(tree, scope))([scope], found, wantsFirst);
  };
}
