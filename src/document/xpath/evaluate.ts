import { detached, memoize } from '../../util/memoize.js';
import { NONE } from '../tree/layout.js';
import type { NodeRef } from '../tree/node-ref.js';
import { perTree } from '../tree/per-tree.js';
import { ROOT } from '../tree/records.js';
import { isMuchQueried, keepingRepeats } from '../tree/repeats.js';
import type { Tree } from '../tree/tree.js';
import { ExpressionBinder } from './bind.js';
import { bindForContexts, isCostly } from './node-sets.js';
import { type ParsedXPath, parseXPath } from './parser.js';
import type { Expression } from './syntax.js';
import { queryError } from './tokens.js';
import type { Evaluator, NodeSet, Scalar, Variables } from './values.js';

export type { Variables };

const PARSED_QUERIES = 1000;
const BOUND_QUERIES = 250;

const parse = memoize(PARSED_QUERIES, parseXPath);

/** A query on one tree. Its contexts are in document order. */
export interface BoundXPath {
  /** Nodes come as one union, in document order. Any other value comes as an XPath string for each context. */
  readonly all: (contexts: NodeSet) => NodeSet | readonly string[];
  /** The first node, or `NONE`. It is there once listing all the nodes has proved costly. */
  readonly first: ((contexts: NodeSet) => NodeRef) | undefined;
}

class NodeQuery implements BoundXPath {
  readonly all: (contexts: NodeSet) => NodeSet;
  private knownFirst: BoundXPath['first'] = undefined;

  constructor(
    private readonly binder: ExpressionBinder,
    private readonly expression: Expression,
  ) {
    this.all = keepingRepeats(bindForContexts(binder, expression));
  }

  get first(): BoundXPath['first'] {
    const { binder, expression } = this;
    if (this.knownFirst === undefined && isCostly(binder, expression.kind === 'path' ? expression.steps : [])) {
      let firstFrom: Evaluator<NodeRef> | undefined;
      this.knownFirst = keepingRepeats((contexts) =>
        contexts.length === 1
          ? (firstFrom ??= binder.first(expression))(contexts[0], 1, 1)
          : (this.all(contexts)[0] ?? NONE),
      );
    }
    return this.knownFirst;
  }
}

function valuesOf(query: string, parsed: ParsedXPath, variables: Variables): Map<string, Scalar> {
  const values = new Map<string, Scalar>();
  for (const { name, at } of parsed.variables) {
    const value: unknown = Object.hasOwn(variables, name) ? variables[name] : undefined;
    if (value === undefined) throw queryError(query, `no value was given for $${name}`, at);
    if (typeof value !== 'string' && typeof value !== 'number' && typeof value !== 'boolean') {
      const given = value === null ? 'null' : Array.isArray(value) ? 'an array' : `of type ${typeof value}`;
      throw queryError(query, `$${name} must be a string, a number or a boolean, but is ${given}`, at);
    }
    values.set(name, value);
  }
  return values;
}

function bind(tree: Tree, query: string, parsed: ParsedXPath, variables: Variables): BoundXPath {
  tree.bindings++;
  const { expression } = parsed;
  const binder = new ExpressionBinder(tree, query, valuesOf(query, parsed, variables));
  if (expression.type === 'nodes') return new NodeQuery(binder, expression);
  const text = binder.string(expression);
  return {
    all: keepingRepeats((contexts) => contexts.map((context) => detached(text(context, 1, 1)))),
    first: undefined,
  };
}

/** Gives the query bound to some variables, anew only when their values change. */
function bindLatest(tree: Tree, query: string): (variables: Variables) => BoundXPath {
  const parsed = parse(query);
  let boundTo: Variables = {};
  let run: BoundXPath | undefined;
  return (variables) => {
    if (run === undefined || !parsed.variables.every(({ name }) => Object.is(variables[name], boundTo[name]))) {
      run = bind(tree, query, parsed, variables);
      boundTo = { ...variables };
    }
    return run;
  };
}

/** A loop over cards asks one query many times, and the indexes that it has built carry over. */
const queriesOf = perTree((tree) => memoize(BOUND_QUERIES, (query) => bindLatest(tree, query)));

/** Most queries on the whole page are put once, and are not worth keeping. */
export function bindXPath(tree: Tree, contexts: NodeSet, query: string, variables: Variables = {}): BoundXPath {
  const isKept = contexts[0] !== ROOT || isMuchQueried(tree);
  return isKept ? queriesOf(tree)(query)(variables) : bind(tree, query, parse(query), variables);
}

export function evaluateXPath(
  tree: Tree,
  contexts: NodeSet,
  query: string,
  variables?: Variables,
): NodeSet | readonly string[] {
  return bindXPath(tree, contexts, query, variables).all(contexts);
}
