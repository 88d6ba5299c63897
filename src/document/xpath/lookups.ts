/** Finds the nodes for a predicate such as `[@id = $id]` or `[td[1] = "Price"]` in an index, and not by trying each. */
import { Name } from '../tree/known-names.js';
import { attributeLookup, fewestCandidates, type ValueLookup } from '../tree/lookup.js';
import type { NodePattern } from '../tree/node-pattern.js';
import type { NodeId } from '../tree/records.js';
import type { ExpressionBinder } from './bind.js';
import type { Expression, Step } from './syntax.js';
import { textReader } from './text-checks.js';
import { toNumber, toText } from './values.js';

/** The same for the same axis and node test, wherever in a query they stand. */
export function nameOfStep({ axis, test }: Step): string {
  return `${axis}::${test.kind}(${'name' in test ? test.name : 'target' in test ? JSON.stringify(test.target) : ''})`;
}

function nameOfLocalStep(step: Step): string | null {
  if (step.axis !== 'child' && step.axis !== 'attribute') return null;
  const values = step.predicates.map((predicate) => (predicate.kind === 'literal' ? predicate.value : null));
  return values.includes(null) ? null : nameOfStep(step) + JSON.stringify(values);
}

/** Names an expression that reads only a node and its own parts, so that reading it for all nodes is linear. */
function nameOfLocal(expression: Expression): string | null {
  if (expression.kind === 'call' && (expression.name === 'string' || expression.name === 'normalize-space')) {
    const argument = nameOfLocal(expression.args[0]);
    return argument === null ? null : `${expression.name}(${argument})`;
  }
  if (expression.kind !== 'path' || expression.origin !== 'context') return null;
  const steps = expression.steps.map(nameOfLocalStep);
  return steps.includes(null) ? null : ['.', ...steps].join('/');
}

function bindTexts(binder: ExpressionBinder, subject: Expression): (node: NodeId) => string[] {
  if (subject.type !== 'nodes') {
    const text = binder.string(subject);
    return (node) => [text(node, 1, 1)];
  }
  const [nodes, read] = [binder.nodes(subject), textReader(binder.tree)];
  return (node) => nodes(node, 1, 1).map((ref) => read(ref));
}

function equalityLookups(
  binder: ExpressionBinder,
  pattern: NodePattern,
  subject: Expression,
  other: Expression,
): ValueLookup[] {
  const wanted = binder.constantOf(other);
  const name = wanted === undefined ? null : nameOfLocal(subject);
  if (name === null || wanted === undefined || typeof wanted === 'boolean') return [];
  let textsOf: ((node: NodeId) => string[]) | undefined;
  const valuesOf = (node: NodeId): (string | number)[] => {
    const texts = (textsOf ??= bindTexts(binder, subject))(node);
    return typeof wanted === 'number' ? texts.map(toNumber) : texts;
  };
  return [{ index: `${typeof wanted} ${pattern.mask} ${pattern.head} ${name}`, pattern, valuesOf, wanted }];
}

function lookupsOf(binder: ExpressionBinder, pattern: NodePattern, test: Expression): ValueLookup[] {
  if (test.kind === 'and') return test.operands.flatMap((operand) => lookupsOf(binder, pattern, operand));
  if (test.kind === 'call' && test.name === 'has-class') {
    const names = test.args.map((arg) => binder.constantOf(arg)).filter((name) => name !== undefined);
    return names.map((name) => attributeLookup(binder.tree, Name.Class, toText(name), 'word'));
  }
  if (test.kind !== 'relation' || test.operator !== '=') return [];
  const { left, right } = test;
  return [...equalityLookups(binder, pattern, left, right), ...equalityLookups(binder, pattern, right, left)];
}

/** Every node that fits `pattern` and passes `predicates`, and perhaps others, if an index can tell. */
export function candidatesOf(
  binder: ExpressionBinder,
  pattern: NodePattern,
  predicates: readonly Expression[],
): readonly NodeId[] | undefined {
  return fewestCandidates(
    binder.tree,
    predicates.flatMap((predicate) => lookupsOf(binder, pattern, predicate)),
  );
}
