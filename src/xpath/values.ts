/** XPath's four types, and the conversions and comparisons between them. */
import { type NodeRef, stringValue } from '../tree/node-ref.js';
import type { Tree } from '../tree/tree.js';

export type Scalar = string | number | boolean;
/** A node-set is in document order. */
export type Value = Scalar | NodeRef[];
export type Variables = Readonly<Record<string, Scalar>>;

export interface Context {
  readonly tree: Tree;
  readonly variables: Variables;
  readonly node: NodeRef;
  readonly position: number;
  readonly size: number;
}

export type Evaluator<Result = Value> = (context: Context) => Result;

/** XPath never writes an exponent. */
function formatNumber(number: number): string {
  const [, sign, digits, fraction = '', exponent] = /^(-?)(\d)(?:\.(\d+))?e(.+)$/.exec(String(number)) ?? [];
  if (exponent === undefined) return String(number);
  const shift = Number(exponent);
  return sign + (shift < 0 ? `0.${'0'.repeat(-shift - 1)}${digits}${fraction}` : digits + fraction.padEnd(shift, '0'));
}

export function toText(tree: Tree, value: Value): string {
  if (Array.isArray(value)) return value.length === 0 ? '' : stringValue(tree, value[0]);
  return typeof value === 'number' ? formatNumber(value) : String(value);
}

export function toNumber(tree: Tree, value: Value): number {
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  const text = toText(tree, value);
  return /^[ \t\r\n]*-?(?:\d+(?:\.\d*)?|\.\d+)[ \t\r\n]*$/.test(text) ? Number(text) : Number.NaN;
}

export function toBoolean(value: Value): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

export type Comparison = '=' | '!=' | '<' | '<=' | '>' | '>=';

function compareScalars(tree: Tree, operator: Comparison, left: Scalar, right: Scalar): boolean {
  if (operator === '=' || operator === '!=') {
    let isEqual = left === right;
    if (typeof left === 'boolean' || typeof right === 'boolean') isEqual = toBoolean(left) === toBoolean(right);
    else if (typeof left !== typeof right) isEqual = toNumber(tree, left) === toNumber(tree, right);
    return isEqual === (operator === '=');
  }
  const [a, b] = [toNumber(tree, left), toNumber(tree, right)];
  return operator === '<' ? a < b : operator === '<=' ? a <= b : operator === '>' ? a > b : a >= b;
}

export function compare(tree: Tree, operator: Comparison, left: Value, right: Value): boolean {
  const scalars = (value: Value, other: Value): Scalar[] => {
    if (!Array.isArray(value)) return [value];
    return typeof other === 'boolean' ? [toBoolean(value)] : value.map((ref) => stringValue(tree, ref));
  };
  const rights = scalars(right, left);
  return scalars(left, right).some((a) => rights.some((b) => compareScalars(tree, operator, a, b)));
}
