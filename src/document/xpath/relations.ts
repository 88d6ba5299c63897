/** XPath's comparisons. Between node-sets they hold if any pair does, and they are answered without trying pairs. */
import { Comparison } from '../tree/value-test.js';
import type { ExpressionBinder } from './bind.js';
import { type Expression, type Of, type Relation, Uses } from './syntax.js';
import { textCheck, textReader } from './text-checks.js';
import { type Evaluator, type NodeSet, type Scalar, toNumber } from './values.js';

/** The relation that holds when the two sides change places. */
export const MIRRORED: Readonly<Record<Relation, Relation>> = {
  '=': '=',
  '!=': '!=',
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
};

const HOLDS: Readonly<Record<Relation, (left: Scalar, right: Scalar) => boolean>> = {
  '=': (left, right) => left === right,
  '!=': (left, right) => left !== right,
  '<': (left, right) => left < right,
  '<=': (left, right) => left <= right,
  '>': (left, right) => left > right,
  '>=': (left, right) => left >= right,
};

/** Makes a test of whether a value stands in a relation to any of `others`. */
function relatesToAny(operator: Relation, others: readonly Scalar[]): (value: Scalar) => boolean {
  if (operator === '=' || operator === '!=') {
    const distinct = new Set(others);
    const has = (value: Scalar): boolean => !Number.isNaN(value) && distinct.has(value);
    return operator === '=' ? has : (value) => distinct.size > (has(value) ? 1 : 0);
  }
  const numbers = others.filter((other) => !Number.isNaN(other));
  if (numbers.length === 0) return () => false;
  const holds = HOLDS[operator];
  const easiest = numbers.reduce((best, other) => (holds(best, other) ? other : best));
  return (value) => holds(value, easiest);
}

/** `left` gives nodes. `right` gives nodes, a string or a number. */
function bindNodeRelation(
  binder: ExpressionBinder,
  operator: Relation,
  left: Expression,
  right: Expression,
): Evaluator<boolean> {
  const { tree } = binder;
  const asNumbers = (operator !== '=' && operator !== '!=') || binder.typeOf(right) === 'number';
  const text = textReader(tree);
  const read = asNumbers ? (ref: number): number => toNumber(text(ref)) : text;
  const holds = HOLDS[operator];
  const constant = binder.constantOf(right);
  if (typeof constant === 'string' && !asNumbers) {
    const isEqual = textCheck(tree, Comparison.Equals, constant);
    return binder.some(left, operator === '=' ? isEqual : (ref) => !isEqual(ref));
  }
  if (constant !== undefined) {
    const number = toNumber(constant);
    return binder.some(left, (ref) => holds(read(ref), number));
  }
  // A side that is the same for every context gives the same array, so it is digested once.
  const nodes = binder.nodes(left);
  let digested: NodeSet | undefined;
  let relates: (value: Scalar) => boolean = () => false;
  const digest = (set: NodeSet): void => {
    if (set !== digested)
      relates = relatesToAny(
        MIRRORED[operator],
        set.map((ref) => read(ref)),
      );
    digested = set;
  };
  if (binder.typeOf(right) === 'nodes') {
    const others = binder.nodes(right);
    return (node, position, size) => {
      digest(nodes(node, position, size));
      return others(node, position, size).some((ref) => relates(read(ref)));
    };
  }
  const other = asNumbers ? binder.number(right) : binder.string(right);
  return (node, position, size) => {
    digest(nodes(node, position, size));
    return relates(other(node, position, size));
  };
}

export function bindRelation(binder: ExpressionBinder, { operator, left, right }: Of<'relation'>): Evaluator<boolean> {
  const types = [binder.typeOf(left), binder.typeOf(right)];
  if (types.includes('nodes') && !types.includes('boolean')) {
    const swaps = types[0] !== 'nodes' || (types[1] === 'nodes' && right.uses === Uses.Nothing);
    return swaps
      ? bindNodeRelation(binder, MIRRORED[operator], right, left)
      : bindNodeRelation(binder, operator, left, right);
  }
  const isEquality = operator === '=' || operator === '!=';
  const [first, second] = [left, right].map((side): Evaluator<Scalar> => {
    if (side.type === 'nodes' || (isEquality && types.includes('boolean'))) return binder.boolean(side);
    return isEquality && !types.includes('number') ? binder.string(side) : binder.number(side);
  });
  const holds = HOLDS[operator];
  return (node, position, size) => holds(first(node, position, size), second(node, position, size));
}
