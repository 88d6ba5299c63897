import { detached, memoize } from '../../util/memoize.js';
import type { NodeRef } from '../tree/node-ref.js';
import { perTree } from '../tree/per-tree.js';
import { ROOT } from '../tree/records.js';
import type { Tree } from '../tree/tree.js';
import { ExpressionBinder } from './bind.js';
import { bindForContexts } from './node-sets.js';
import { type ParsedXPath, parseXPath } from './parser.js';
import { queryError } from './tokens.js';
import type { NodeSet, Scalar, Variables } from './values.js';

export type { Variables };

const PARSED_QUERIES = 1000;
const BOUND_QUERIES = 250;

const parse = memoize(PARSED_QUERIES, parseXPath);

type Run = (contexts: readonly NodeRef[]) => NodeSet | string[];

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

function bind(tree: Tree, query: string, parsed: ParsedXPath, variables: Variables): Run {
  const { expression } = parsed;
  const binder = new ExpressionBinder(tree, query, valuesOf(query, parsed, variables));
  if (expression.type === 'nodes') return bindForContexts(binder, expression);
  const text = binder.string(expression);
  return (contexts) => contexts.map((context) => detached(text(context, 1, 1)));
}

/** Gives the query bound to some variables, anew only when their values change. */
function bindLatest(tree: Tree, query: string): (variables: Variables) => Run {
  const parsed = parse(query);
  let boundTo: Variables = {};
  let run: Run | undefined;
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

/**
 * Evaluates a query from each of `contexts`, which are in document order. Nodes come as one union, in document order.
 * Any other value comes as an XPath string for each context.
 */
export function evaluateXPath(
  tree: Tree,
  contexts: readonly NodeRef[],
  query: string,
  variables: Variables = {},
): NodeSet | string[] {
  const run = contexts[0] === ROOT ? bind(tree, query, parse(query), variables) : queriesOf(tree)(query)(variables);
  return run(contexts);
}
