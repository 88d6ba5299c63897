/** XPath's four types, and the conversions between them. */
import type { NodeRef } from '../tree/node-ref.js';

export type Scalar = string | number | boolean;
export type Variables = Readonly<Record<string, Scalar>>;

/** In document order, without repeats. */
export type NodeSet = readonly NodeRef[];

/** An expression, bound to one tree. Its arguments are the context. */
export type Evaluator<Result> = (node: NodeRef, position: number, size: number) => Result;

export type NodeCheck = (node: NodeRef) => boolean;

export const ALWAYS: NodeCheck = () => true;

/** XPath never writes an exponent. */
function formatNumber(number: number): string {
  const [, sign, digits, fraction = '', exponent] = /^(-?)(\d)(?:\.(\d+))?e(.+)$/.exec(String(number)) ?? [];
  if (exponent === undefined) return String(number);
  const shift = Number(exponent);
  return sign + (shift < 0 ? `0.${'0'.repeat(-shift - 1)}${digits}${fraction}` : digits + fraction.padEnd(shift, '0'));
}

export function toText(value: Scalar): string {
  return typeof value === 'number' ? formatNumber(value) : String(value);
}

export function toNumber(value: Scalar): number {
  if (typeof value !== 'string') return Number(value);
  return /^[ \t\r\n]*-?(?:\d+(?:\.\d*)?|\.\d+)[ \t\r\n]*$/.test(value) ? Number(value) : Number.NaN;
}

export function mapped<Value, Result>(evaluate: Evaluator<Value>, change: (value: Value) => Result): Evaluator<Result> {
  return (node, position, size) => change(evaluate(node, position, size));
}
