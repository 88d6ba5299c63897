import type { NodeId } from '../tree/records.js';

/** A selector, bound to one tree. What it remembers about that tree's nodes lives and dies with it. */
export type Matcher = (element: NodeId) => boolean;

export const ALWAYS: Matcher = () => true;
export const NEVER: Matcher = () => false;

export function allOf(matchers: readonly Matcher[]): Matcher {
  const needed = matchers.filter((matches) => matches !== ALWAYS);
  const [first = ALWAYS, second] = needed;
  if (needed.length < 2) return first;
  if (needed.length === 2) return (element) => first(element) && second(element);
  return (element) => needed.every((matches) => matches(element));
}

export function anyOf(matchers: readonly Matcher[]): Matcher {
  return matchers.length === 1 ? matchers[0] : (element) => matchers.some((matches) => matches(element));
}
