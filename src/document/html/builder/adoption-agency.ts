import { htmlType } from '../../tree/element-type.js';
import type { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { SCOPE, SPECIAL } from '../element-sets.js';
import type { FormattingEntry } from './formatting-list.js';
import type { Slot } from './open-elements.js';
import type { TreeBuilder } from './tree-builder.js';

const MAX_OUTER_STEPS = 8;
const MAX_CLONES = 3;

/** HTML, in body: "any other end tag". */
export function closeOrdinaryElement(builder: TreeBuilder, name: Name): void {
  builder.closeInScope(name, SPECIAL);
}

/** HTML: "the adoption agency algorithm". */
export function runAdoptionAgency(builder: TreeBuilder, subject: Name): void {
  const { open, formatting } = builder;
  if (open.currentType() === htmlType(subject) && formatting.entryAt(open.top) === undefined) return open.pop();

  for (let step = 0; step < MAX_OUTER_STEPS; step++) {
    const entry = formatting.find(subject);
    if (entry === undefined) return closeOrdinaryElement(builder, subject);
    if (!formatting.isOpen(entry)) return formatting.remove(entry);
    if (!open.isInScope(entry.slot, SCOPE)) return;

    // Whatever this walk passes is then popped or removed, bar three clones, so walks don't add up.
    let furthestBlock = open.above(entry.slot);
    while (furthestBlock <= open.top && !SPECIAL.has(open.typeAt(furthestBlock)))
      furthestBlock = open.above(furthestBlock);
    if (furthestBlock > open.top) {
      open.popThrough(entry.slot);
      return formatting.remove(entry);
    }
    adopt(builder, entry, furthestBlock);
  }
}

/** Moves the furthest block out of the formatting element, and wraps the block's children in a clone of that. */
function adopt(builder: TreeBuilder, entry: FormattingEntry, furthestBlock: Slot): void {
  const { draft, open, formatting } = builder;
  const block = open.nodeAt(furthestBlock);
  const cloned: FormattingEntry[] = [];
  let lastNode = block;

  for (let slot = open.below(furthestBlock), step = 1; slot !== entry.slot; step++) {
    const next = open.below(slot);
    const inner = formatting.entryAt(slot);
    if (inner === undefined || step > MAX_CLONES) {
      if (inner !== undefined) formatting.remove(inner);
      open.remove(slot);
    } else {
      open.replace(slot, draft.addCopy(NONE, inner.node));
      formatting.attach(inner, slot);
      draft.move(lastNode, inner.node, NONE);
      lastNode = inner.node;
      cloned.push(inner);
    }
    slot = next;
  }

  const commonAncestor = open.below(entry.slot);
  if (builder.mustFoster(open.typeAt(commonAncestor))) builder.fosterParent(lastNode);
  else draft.move(lastNode, open.nodeAt(commonAncestor), NONE);

  const clone = draft.addCopy(NONE, entry.node);
  while (draft.firstChild(block) !== NONE) draft.move(draft.firstChild(block), clone, NONE);
  draft.move(clone, block, NONE);

  if (cloned.length > 0) formatting.moveAfter(entry, cloned[0]);
  open.replace(entry.slot, clone);
  let slot = entry.slot;
  for (const inner of cloned.toReversed()) {
    const vacated = slot;
    slot = open.raise(slot);
    formatting.attach(inner, vacated);
  }
  formatting.attach(entry, open.raise(slot));
}
