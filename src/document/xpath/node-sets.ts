/** Binds the expressions that give nodes, in a form for each question that is asked of them. */
import { rootOf } from '../tree/ancestors.js';
import type { AttributeKey } from '../tree/attribute-key.js';
import { NONE } from '../tree/layout.js';
import { attributeRef, inDocumentOrder, isElementRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import { isMuchQueried, keepingRepeats, shared } from '../tree/repeats.js';
import { walkingBudget } from '../tree/scanner.js';
import type { Tree } from '../tree/tree.js';
import { leadsToOne, MAX_NESTED_STEPS } from './analysis.js';
import { spanOf } from './axis-index.js';
import type { ExpressionBinder } from './bind.js';
import { nameOfStep } from './lookups.js';
import { bindNodeTest } from './node-tests.js';
import { Predicates } from './predicates.js';
import { PrunedPath } from './pruned-path.js';
import { bindStep } from './step.js';
import type { Expression, Of, Origin, Step } from './syntax.js';
import { ALWAYS, type Evaluator, mapped, type NodeCheck, type NodeSet } from './values.js';

const MAX_PREFIX_LENGTH = 500;

function isLongSideways(step: Step): boolean {
  return (step.axis.startsWith('following') || step.axis.startsWith('preceding')) && !leadsToOne(step);
}

/**
 * Whether listing all that `steps` lead to has proved costly, as it does from each row of a long table. A query that is
 * bound anew for each row has no past to go by.
 */
export function isCostly({ tree, listed }: ExpressionBinder, steps: readonly Step[]): boolean {
  return listed > walkingBudget(tree) || (isMuchQueried(tree) && steps.some(isLongSideways));
}

function bindStart(tree: Tree, origin: Origin & string): (node: NodeRef) => NodeRef {
  if (origin === 'root') return (node) => rootOf(tree, nodeOfRef(node));
  return origin === 'interior' ? (node) => tree.interior(node) : (node) => node;
}

function bindSelect(binder: ExpressionBinder, step: Step): (nodes: NodeSet) => NodeSet {
  const { tree } = binder;
  const key = keyOf(binder, step);
  if (key === null) {
    const bound = bindStep(binder, step);
    return (nodes) => bound.select(nodes);
  }
  return (nodes) => {
    const found: NodeRef[] = [];
    for (const ref of nodes) if (isElementRef(tree, ref)) key.collect(nodeOfRef(ref), found);
    return found;
  };
}

function bindPruned(binder: ExpressionBinder, steps: readonly Step[]): PrunedPath {
  const pruned = steps.map((step, index) =>
    bindStep(binder, step, bindReaches(binder, steps.slice(index + 1), ALWAYS)),
  );
  return new PrunedPath(steps, pruned);
}

/** Queries that start alike, such as `//table/tr[@id = $id]` for each id, list the nodes of those steps once. */
function bindSelects(binder: ExpressionBinder, steps: readonly Step[]): ((nodes: NodeSet) => NodeSet)[] {
  let prefix = isMuchQueried(binder.tree) ? 'nodes at ' : null;
  return steps.map((step) => {
    const select = bindSelect(binder, step);
    prefix =
      prefix === null || step.predicates.length > 0 || prefix.length > MAX_PREFIX_LENGTH
        ? null
        : `${prefix}/${nameOfStep(step)}`;
    return prefix === null ? select : shared(binder.tree, prefix, () => keepingRepeats(select));
  });
}

function bindSteps(binder: ExpressionBinder, steps: readonly Step[]): (nodes: NodeSet) => NodeSet {
  const selects = bindSelects(binder, steps);
  // Only a step that leaves the context's own subtree can list most of the page from each of many contexts.
  const mayPrune = steps.length <= MAX_NESTED_STEPS && steps.slice(0, -1).some(isLongSideways);
  let pruned: PrunedPath | undefined;
  return (start) => {
    if (mayPrune && isCostly(binder, steps)) return (pruned ??= bindPruned(binder, steps)).select(start);
    let nodes = start;
    for (const select of selects) binder.listed += (nodes = select(nodes)).length;
    return nodes;
  };
}

function bindPath(binder: ExpressionBinder, { origin, steps }: Of<'path'>): Evaluator<NodeSet> {
  const follow = bindSteps(binder, steps);
  if (typeof origin === 'string') {
    const start = bindStart(binder.tree, origin);
    return (node) => follow([start(node)]);
  }
  const source = binder.nodes(origin);
  return (node, position, size) => follow(source(node, position, size));
}

export function bindNodeSet(binder: ExpressionBinder, expression: Of<'path' | 'filter'>): Evaluator<NodeSet> {
  if (expression.kind === 'path') return bindPath(binder, expression);
  const [leading] = expression.predicates;
  const source =
    binder.constantOf(leading) === 1
      ? mapped(binder.first(expression.source), (first) => (first === NONE ? [] : [first]))
      : binder.nodes(expression.source);
  const predicates = new Predicates(binder, expression.predicates);
  return (node, position, size) => predicates.apply(node, spanOf(source(node, position, size)));
}

export function unite(sets: readonly NodeSet[]): NodeSet {
  if (sets.length === 1) return sets[0];
  const all: NodeRef[] = [];
  for (const set of sets) for (const node of set) all.push(node);
  return inDocumentOrder(all);
}

/** The union of an expression's values for many contexts. A path takes them all at once, so nested ones cost one pass. */
export function bindForContexts(binder: ExpressionBinder, expression: Expression): (contexts: NodeSet) => NodeSet {
  if (expression.kind === 'union') {
    const parts = expression.operands.map((operand) => bindForContexts(binder, operand));
    return (contexts) => unite(parts.map((part) => part(contexts)));
  }
  if (expression.kind === 'path' && expression.origin !== 'root') {
    const { origin, steps } = expression;
    const follow = bindSteps(binder, steps);
    if (typeof origin === 'string') {
      const start = bindStart(binder.tree, origin);
      return (contexts) => follow(inDocumentOrder(contexts.map(start)));
    }
    const source = bindForContexts(binder, origin);
    return (contexts) => follow(source(contexts));
  }
  const nodes = binder.nodes(expression);
  // What doesn't depend on the context gives the same array each time.
  return (contexts) => unite([...new Set(contexts.map((context) => nodes(context, 1, 1)))]);
}

/** A path such as `../li`, which holds one node at most until its last step. */
function isNarrow(expression: Expression): expression is Of<'path'> & { readonly origin: string } {
  if (expression.kind !== 'path' || typeof expression.origin !== 'string') return false;
  return expression.steps.slice(0, -1).every(leadsToOne);
}

/** The name, if a step is no more than `@name`. */
function keyOf(binder: ExpressionBinder, step: Step): AttributeKey | null {
  if (step.axis !== 'attribute' || step.predicates.length > 0) return null;
  const { key, accepts } = bindNodeTest(binder, step);
  return accepts === ALWAYS ? key : null;
}

function bindFirstOfStep(binder: ExpressionBinder, step: Step): (from: NodeRef) => NodeRef {
  const { tree } = binder;
  const key = keyOf(binder, step);
  if (key === null) {
    const bound = bindStep(binder, step);
    return (from) => bound.first(from);
  }
  return (from) => {
    const attribute = isElementRef(tree, from) ? key.first(from) : NONE;
    return attribute === NONE ? NONE : attributeRef(tree, from, attribute);
  };
}

/** Takes the first node of each step in turn. */
function bindFirsts(
  binder: ExpressionBinder,
  origin: Origin & string,
  steps: readonly Step[],
): (node: NodeRef) => NodeRef {
  const moves = steps.map((step) => bindFirstOfStep(binder, step));
  if (origin !== 'context') moves.unshift(bindStart(binder.tree, origin));
  if (moves.length === 1) return moves[0];
  return (start) => moves.reduce((node, move) => (node === NONE ? NONE : move(node)), start);
}

/** The first node in document order, or `NONE`. */
export function bindFirst(binder: ExpressionBinder, expression: Expression): Evaluator<NodeRef> {
  if (isNarrow(expression)) return bindFirsts(binder, expression.origin, expression.steps);
  if (expression.kind === 'union') {
    const parts = expression.operands.map((operand) => binder.first(operand));
    const earlier = (one: NodeRef, other: NodeRef): NodeRef =>
      one === NONE || (other !== NONE && other < one) ? other : one;
    return (node, position, size) => parts.reduce((first, part) => earlier(first, part(node, position, size)), NONE);
  }
  const firstOfAll = mapped(binder.nodes(expression), (nodes) => nodes[0] ?? NONE);
  if (expression.kind !== 'path' || typeof expression.origin !== 'string' || expression.steps.length > MAX_NESTED_STEPS)
    return firstOfAll;
  const start = bindStart(binder.tree, expression.origin);
  let pruned: PrunedPath | undefined;
  return (node, position, size) =>
    isCostly(binder, expression.steps)
      ? (pruned ??= bindPruned(binder, expression.steps)).first(start(node))
      : firstOfAll(node, position, size);
}

export function bindCount(binder: ExpressionBinder, expression: Expression): Evaluator<number> {
  if (!isNarrow(expression) || expression.steps.length === 0)
    return mapped(binder.nodes(expression), ({ length }) => length);
  const { origin, steps } = expression;
  const last = bindStep(binder, steps[steps.length - 1]);
  return mapped(bindFirsts(binder, origin, steps.slice(0, -1)), (from) => (from === NONE ? 0 : last.count(from)));
}

/** Whether `steps` lead from a node to one that passes. `a/b` is asked as `a[b]`, so each step stops at its first. */
function bindReaches(binder: ExpressionBinder, steps: readonly Step[], check: NodeCheck): NodeCheck {
  const { tree } = binder;
  return steps.reduceRight((further: NodeCheck, step): NodeCheck => {
    const key = keyOf(binder, step);
    if (key !== null) return (node) => isElementRef(tree, node) && key.some(node, further);
    const bound = bindStep(binder, step, further);
    return (node) => bound.exists(node);
  }, check);
}

/** Whether any of the nodes passes `check`. */
export function bindSome(binder: ExpressionBinder, expression: Expression, check: NodeCheck): Evaluator<boolean> {
  if (expression.kind === 'union') {
    const parts = expression.operands.map((operand) => binder.some(operand, check));
    return (node, position, size) => parts.some((part) => part(node, position, size));
  }
  if (expression.kind !== 'path' || expression.steps.length > MAX_NESTED_STEPS) {
    const nodes = binder.nodes(expression);
    return (node, position, size) => nodes(node, position, size).some((ref) => check(ref));
  }
  const { origin, steps } = expression;
  const reaches = bindReaches(binder, steps, check);
  if (typeof origin !== 'string') return binder.some(origin, reaches);
  const start = bindStart(binder.tree, origin);
  return origin === 'context' ? reaches : (node) => reaches(start(node));
}
