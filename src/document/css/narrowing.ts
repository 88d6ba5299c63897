/** Where the matches of a selector can lie, going by the ids, classes, attribute values and positions that it names. */
import { NONE } from '../tree/layout.js';
import { attributeLookup, FEW_NODES, fewestCandidates, type ValueLookup } from '../tree/lookup.js';
import { Name } from '../tree/known-names.js';
import { ANY_ELEMENT } from '../tree/node-pattern.js';
import type { NodeId } from '../tree/records.js';
import type { Ranges } from '../tree/scanner.js';
import type { Tree } from '../tree/tree.js';
import { Comparison } from '../tree/value-test.js';
import { attributeNameId } from './names.js';
import { sharedPositions } from './nth.js';
import type { ComplexSelector, SimpleSelector } from './syntax.js';

type Range = readonly [start: NodeId, end: NodeId];

function lookupsOf(tree: Tree, part: SimpleSelector): ValueLookup[] {
  if (part.kind === 'nth' && part.step === 0 && typeof part.among === 'string') {
    const positionOf = sharedPositions(tree, part);
    const index = `by position ${part.among} ${part.fromEnd}`;
    return [{ index, pattern: ANY_ELEMENT, valuesOf: (element) => [positionOf(element)], wanted: part.offset }];
  }
  if ((part.kind !== 'id' && part.kind !== 'class' && part.kind !== 'attribute') || part.tests === null) return [];
  const { comparison, text } = part.tests.usual;
  const name = part.kind === 'attribute' ? attributeNameId(tree, part) : part.kind === 'id' ? Name.Id : Name.Class;
  if (name === undefined || (comparison !== Comparison.Equals && comparison !== Comparison.HasWord)) return [];
  return [attributeLookup(tree, name, text, comparison === Comparison.Equals ? 'value' : 'word')];
}

/** The nodes to which the compounds that follow can lead from `element`. */
function reachOf(tree: Tree, element: NodeId, following: ComplexSelector): Range {
  let node = element;
  for (const { combinator } of following) {
    if (combinator === '~') return [tree.end(node), tree.end(tree.parent(node))];
    if (combinator !== '+') return [node + 1, tree.end(node)];
    node = tree.nextElementSibling(node);
    if (node === NONE) return [0, 0];
  }
  return [node, node + 1];
}

function merged(ranges: readonly Range[]): Ranges {
  const starts: NodeId[] = [];
  const ends: NodeId[] = [];
  let [covered, size] = [0, 0];
  for (const [start, end] of ranges.toSorted(([a], [b]) => a - b)) {
    if (end <= Math.max(start, covered)) continue;
    starts.push(Math.max(start, covered));
    size += end - Math.max(start, covered);
    ends.push((covered = end));
  }
  return { starts, ends, size };
}

/** The smallest ranges that any one compound confines the matches to. */
export function rangesOf(tree: Tree, selector: ComplexSelector): Ranges | undefined {
  let best: Ranges | undefined;
  selector.forEach(({ parts }, index) => {
    const candidates = fewestCandidates(
      tree,
      parts.flatMap((part) => lookupsOf(tree, part)),
    );
    const isLast = index === selector.length - 1;
    if (candidates === undefined || (!isLast && candidates.length > FEW_NODES)) return;
    const following = selector.slice(index + 1);
    const ranges = isLast
      ? { starts: candidates, size: candidates.length }
      : merged(candidates.map((element) => reachOf(tree, element, following)));
    if (best === undefined || ranges.size < best.size) best = ranges;
  });
  return best;
}
