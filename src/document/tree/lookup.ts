/** Finds nodes by a value, such as an id, for a loop that asks for another value on each turn. */
import { words } from '../../util/ascii.js';
import type { Name } from './known-names.js';
import { ANY_ELEMENT, type NodePattern } from './node-pattern.js';
import type { NodeId } from './records.js';
import { shared } from './repeats.js';
import type { Tree } from './tree.js';

/** A search of fewer nodes than this takes no longer than a lookup. */
export const FEW_NODES = 64;
/** Only so much of a text is indexed, since the texts of nested elements add up to the square of the page. */
const INDEXED_LENGTH = 200;
const NO_NODES: readonly NodeId[] = [];

type Value = string | number;

export interface ValueLookup {
  /** Names the index. Lookups with one name must agree in `pattern` and `valuesOf`. */
  readonly index: string;
  readonly pattern: NodePattern;
  readonly valuesOf: (node: NodeId) => readonly Value[];
  readonly wanted: Value;
}

function shortened(value: Value): Value {
  return typeof value === 'string' ? value.slice(0, INDEXED_LENGTH) : value;
}

function buildIndex(tree: Tree, { pattern, valuesOf }: ValueLookup): Map<Value, NodeId[]> {
  const index = new Map<Value, NodeId[]>();
  const { size } = tree;
  for (let node = tree.nextFit(0, size, pattern); node < size; node = tree.nextFit(node + 1, size, pattern)) {
    for (const value of valuesOf(node)) {
      const nodes = index.get(shortened(value));
      if (nodes === undefined) index.set(shortened(value), [node]);
      else if (nodes.at(-1) !== node) nodes.push(node);
    }
  }
  return index;
}

/** In document order, every node that has the value, and perhaps others: the query still tests each. */
export function candidatesFor(tree: Tree, lookup: ValueLookup): readonly NodeId[] {
  return shared(tree, lookup.index, () => buildIndex(tree, lookup)).get(shortened(lookup.wanted)) ?? NO_NODES;
}

/** The shortest list of candidates that any of the lookups gives. */
export function fewestCandidates(tree: Tree, lookups: readonly ValueLookup[]): readonly NodeId[] | undefined {
  return lookups.map((lookup) => candidatesFor(tree, lookup)).sort((a, b) => a.length - b.length)[0];
}

/** By an attribute's whole value or by one of its words, in any case. */
export function attributeLookup(tree: Tree, name: Name, wanted: string, by: 'value' | 'word'): ValueLookup {
  const valuesOf = (element: NodeId): readonly string[] => {
    const value = tree.getAttribute(element, name)?.toLowerCase();
    return value === undefined ? [] : by === 'word' ? words(value) : [value];
  };
  return { index: `${by} of @${name}`, pattern: ANY_ELEMENT, valuesOf, wanted: wanted.toLowerCase() };
}
