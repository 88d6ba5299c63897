import { NONE } from '../tree/layout.js';
import { inDocumentOrder, type NodeRef } from '../tree/node-ref.js';
import { isMuchQueried, shared } from '../tree/repeats.js';
import { isPositional } from './analysis.js';
import { reversed } from './axis-index.js';
import { AxisReader, NO_LIMIT } from './axis-reader.js';
import type { ExpressionBinder } from './bind.js';
import { candidatesOf, nameOfStep } from './lookups.js';
import { bindNodeTest } from './node-tests.js';
import { Predicates } from './predicates.js';
import type { Step } from './syntax.js';
import { ALWAYS, type NodeCheck, type NodeSet } from './values.js';

/** A location step on one tree. Each question costs only what its answer needs. */
export interface BoundStep {
  select(nodes: NodeSet): NodeSet;
  /** What `select` gives, but for the nodes after `last`. */
  selectUpTo(nodes: NodeSet, last: NodeRef): NodeSet;
  exists(from: NodeRef): boolean;
  /** In document order, or `NONE`. */
  first(from: NodeRef): NodeRef;
  count(from: NodeRef): number;
}

function allOf(checks: readonly NodeCheck[]): NodeCheck {
  const needed = checks.filter((check) => check !== ALWAYS);
  return needed.length < 2 ? (needed[0] ?? ALWAYS) : (node) => needed.every((check) => check(node));
}

class PlainStep implements BoundStep {
  constructor(private readonly reader: AxisReader) {}

  select(nodes: NodeSet): NodeSet {
    const found = this.reader.readAll(nodes);
    return inDocumentOrder(this.reader.isReverse ? found.reverse() : found);
  }

  selectUpTo(nodes: NodeSet, last: NodeRef): NodeSet {
    return inDocumentOrder(this.reader.readUpTo(nodes, last));
  }

  exists(from: NodeRef): boolean {
    return this.nearest(from) !== NONE;
  }

  first(from: NodeRef): NodeRef {
    if (!this.reader.isReverse) return this.nearest(from);
    const { length, at } = this.reader.span(from, NO_LIMIT);
    return length === 0 ? NONE : at(length - 1);
  }

  count(from: NodeRef): number {
    return this.reader.span(from, NO_LIMIT).length;
  }

  private nearest(from: NodeRef): NodeRef {
    const found: NodeRef[] = [];
    this.reader.read(from, found, 1);
    return found.length === 0 ? NONE : found[0];
  }
}

class PositionalStep implements BoundStep {
  constructor(
    private readonly reader: AxisReader,
    private readonly predicates: Predicates,
    private readonly further: NodeCheck,
    private readonly countsForward: boolean,
  ) {}

  select(nodes: NodeSet): NodeSet {
    let found: NodeRef[] = [];
    let room = 1 << 20;
    for (const from of nodes) {
      for (const node of this.pick(from)) found.push(node);
      // Long axes overlap, and their repeats must not fill memory.
      if (found.length > room) room += (found = inDocumentOrder(found)).length;
    }
    return inDocumentOrder(found);
  }

  selectUpTo(nodes: NodeSet, last: NodeRef): NodeSet {
    return this.select(nodes).filter((node) => node <= last);
  }

  exists(from: NodeRef): boolean {
    return this.pick(from).length > 0;
  }

  first(from: NodeRef): NodeRef {
    return this.pick(from).at(this.reader.isReverse && !this.countsForward ? -1 : 0) ?? NONE;
  }

  count(from: NodeRef): number {
    return this.pick(from).length;
  }

  private pick(from: NodeRef): NodeSet {
    const { reader, predicates, further } = this;
    const span = this.countsForward ? reversed(reader.span(from, NO_LIMIT)) : reader.span(from, predicates.reach(from));
    const picked = predicates.apply(from, span);
    return further === ALWAYS ? picked : picked.filter((node) => further(node));
  }
}

/** `further` is one more check on each result. */
export function bindStep(binder: ExpressionBinder, step: Step, further: NodeCheck = ALWAYS): BoundStep {
  const { pattern, accepts, key } = bindNodeTest(binder, step);
  const positional = step.predicates.findIndex(isPositional);
  // A predicate before the first positional one asks the same of a node from wherever it is reached.
  const tests = step.predicates.slice(0, positional === -1 ? undefined : positional);
  const checks = tests.map((test) => binder.check(test));
  const filter = { pattern, accepts: allOf([accepts, ...checks, positional === -1 ? further : ALWAYS]), key };
  const { tree } = binder;
  const lookUp = tests.length === 0 ? undefined : () => candidatesOf(binder, pattern, tests);
  const makeReader = (): AxisReader => new AxisReader(tree, step.axis, filter, lookUp);
  // Queries that differ only in a position, such as `tr[$row]`, then have one index between them.
  const isShared = filter.accepts === ALWAYS && positional === 0 && isMuchQueried(tree);
  const reader = isShared ? shared(tree, nameOfStep(step), makeReader) : makeReader();
  if (positional === -1) return new PlainStep(reader);
  const predicates = new Predicates(binder, step.predicates.slice(positional));
  return new PositionalStep(reader, predicates, further, step.countsForward === true);
}
