import type { Draft } from '../../tree/draft.js';
import {
  type ElementType,
  elementType,
  htmlType,
  KNOWN_TYPE_COUNT,
  namespaceOfType,
  type TypeSet,
} from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, NONE } from '../../tree/layout.js';
import { type NodeId, ROOT } from '../../tree/records.js';
import { enlarged } from '../../tree/scratch.js';

/** A place in the stack. `<html>` is in slot 1, and slot 0 stands for "none". */
export type Slot = number;

const enum Field {
  Node,
  Type,
  /** The nearest slots below and above that hold the same type. */
  SameBelow,
  SameAbove,
  /** Of a foreign element: the lowest slot of its run of foreign elements. At either end of a gap: the other end. */
  RunEnd,
  Stride = 8,
}

/** The type in a slot whose element was removed from the middle. Leaving a gap keeps removal constant in time. */
const GAP: ElementType = elementType(Name.None, Namespace.Svg);
/** How far a search walks down before it asks the index instead. */
const SHORT_WALK = 12;

const SCRATCH_SLOTS = new Int32Array(Field.Stride << 10);
const SCRATCH_INDEX = new Int32Array(KNOWN_TYPE_COUNT + 1024);

/**
 * HTML: "the stack of open elements". It indexes the topmost element of each type, so that 200,000 open divs don't
 * make each scope check a walk.
 */
export class OpenElements {
  top: Slot = 0;
  private slots: Int32Array = SCRATCH_SLOTS;
  private topOfType: Int32Array = SCRATCH_INDEX.fill(0);

  constructor(private readonly draft: Draft) {
    this.slots[Field.Node] = ROOT;
    this.slots[Field.Type] = htmlType(Name.None);
  }

  /** For a template this is its content, which is where its children go. */
  nodeAt(slot: Slot): NodeId {
    return this.slots[slot * Field.Stride + Field.Node];
  }

  typeAt(slot: Slot): ElementType {
    return this.slots[slot * Field.Stride + Field.Type];
  }

  currentNode(): NodeId {
    return this.nodeAt(this.top);
  }

  currentType(): ElementType {
    return this.typeAt(this.top);
  }

  currentIs(name: Name): boolean {
    return this.currentType() === htmlType(name);
  }

  below(slot: Slot): Slot {
    return this.typeAt(slot - 1) === GAP ? this.runEnd(slot - 1) - 1 : slot - 1;
  }

  /** More than `top` if `slot` is the top. */
  above(slot: Slot): Slot {
    return slot < this.top && this.typeAt(slot + 1) === GAP ? this.runEnd(slot + 1) + 1 : slot + 1;
  }

  push(node: NodeId, type: ElementType): void {
    const slot = ++this.top;
    const at = slot * Field.Stride;
    if (at === this.slots.length || type >= this.topOfType.length) this.grow(at, type);
    const { slots, topOfType } = this;
    const sameBelow = topOfType[type];
    slots[at + Field.Node] = node;
    slots[at + Field.Type] = type;
    slots[at + Field.SameBelow] = sameBelow;
    slots[sameBelow * Field.Stride + Field.SameAbove] = slot;
    topOfType[type] = slot;
  }

  pushForeign(node: NodeId, type: ElementType): void {
    const runStart = this.isForeign(this.top) ? this.runEnd(this.top) : this.top + 1;
    this.push(node, type);
    this.setRunEnd(this.top, runStart);
  }

  pop(): void {
    const { slots, top } = this;
    const at = top * Field.Stride;
    this.draft.close(slots[at + Field.Node]);
    this.topOfType[slots[at + Field.Type]] = slots[at + Field.SameBelow];
    this.top = this.below(top);
  }

  /** Pops `slot` and everything above it. */
  popThrough(slot: Slot): void {
    while (this.top >= slot) this.pop();
  }

  popWhileNotIn(types: TypeSet): void {
    while (!types.has(this.currentType())) this.pop();
  }

  /** The topmost HTML element called `name`. */
  find(name: Name): Slot {
    return this.findType(htmlType(name));
  }

  findType(type: ElementType): Slot {
    return type < this.topOfType.length ? this.topOfType[type] : 0;
  }

  /** The topmost element of any of these types. */
  findAny(types: TypeSet): Slot {
    for (let slot = this.top; slot > this.top - SHORT_WALK; slot--) {
      if (slot === 0 || types.has(this.typeAt(slot))) return slot;
    }
    let topmost = 0;
    for (const type of types.types) topmost = Math.max(topmost, this.topOfType[type]);
    return topmost;
  }

  /** HTML: "has an element in the specific scope". */
  isInScope(slot: Slot, scope: TypeSet): boolean {
    return slot !== 0 && slot >= this.findAny(scope);
  }

  /** The topmost HTML element called `name`, if it is in scope. */
  findInScope(name: Name, scope: TypeSet): Slot {
    const slot = this.find(name);
    return this.isInScope(slot, scope) ? slot : 0;
  }

  /** The lowest of the foreign elements that have no HTML element above them. The current node must be one. */
  bottomOfForeignRun(): Slot {
    let bottom = this.runEnd(this.top);
    // Removing an HTML element can join two runs.
    while (this.isForeign(this.below(bottom))) bottom = this.runEnd(this.below(bottom));
    for (let slot = this.top; slot > bottom;) {
      const next = this.below(this.runEnd(slot));
      this.setRunEnd(slot, bottom);
      slot = next;
    }
    return bottom;
  }

  /** Takes an HTML element out, wherever it is. */
  remove(slot: Slot): void {
    if (slot === this.top) return this.pop();
    this.draft.abandonOrder();
    const type = this.typeAt(slot);
    const at = slot * Field.Stride;
    this.linkSame(type, this.slots[at + Field.SameBelow], this.sameAbove(slot));
    const gapStart = this.below(slot) + 1;
    const gapEnd = this.above(slot) - 1;
    this.slots[at + Field.Node] = NONE;
    this.slots[at + Field.Type] = GAP;
    this.setRunEnd(gapStart, gapEnd);
    this.setRunEnd(gapEnd, gapStart);
  }

  /** Puts another node of the same type in `slot`. */
  replace(slot: Slot, node: NodeId): void {
    this.slots[slot * Field.Stride + Field.Node] = node;
  }

  /** Swaps an HTML element with the one above it, and gives its new slot. */
  raise(lower: Slot): Slot {
    const upper = this.above(lower);
    const [lowerNode, upperNode] = [this.nodeAt(lower), this.nodeAt(upper)];
    this.replace(lower, upperNode);
    this.replace(upper, lowerNode);
    if (this.typeAt(lower) === this.typeAt(upper)) return upper;
    const moves = [this.describeMove(lower, upper), this.describeMove(upper, lower)];
    for (const { type, to, sameBelow, sameAbove } of moves) {
      this.slots[to * Field.Stride + Field.Type] = type;
      this.linkSame(type, sameBelow, to);
      this.linkSame(type, to, sameAbove);
    }
    return upper;
  }

  private describeMove(from: Slot, to: Slot): { type: ElementType; to: Slot; sameBelow: Slot; sameAbove: Slot } {
    const sameBelow = this.slots[from * Field.Stride + Field.SameBelow];
    return { type: this.typeAt(from), to, sameBelow, sameAbove: this.sameAbove(from) };
  }

  private sameAbove(slot: Slot): Slot {
    return this.topOfType[this.typeAt(slot)] === slot ? 0 : this.slots[slot * Field.Stride + Field.SameAbove];
  }

  /** Makes `lower` and `upper` neighbours among the elements of a type. If `upper` is 0, `lower` is the topmost. */
  private linkSame(type: ElementType, lower: Slot, upper: Slot): void {
    this.slots[lower * Field.Stride + Field.SameAbove] = upper;
    if (upper === 0) this.topOfType[type] = lower;
    else this.slots[upper * Field.Stride + Field.SameBelow] = lower;
  }

  private isForeign(slot: Slot): boolean {
    return namespaceOfType(this.typeAt(slot)) !== Namespace.Html;
  }

  private runEnd(slot: Slot): Slot {
    return this.slots[slot * Field.Stride + Field.RunEnd];
  }

  private setRunEnd(slot: Slot, end: Slot): void {
    this.slots[slot * Field.Stride + Field.RunEnd] = end;
  }

  private grow(at: number, type: ElementType): void {
    if (at === this.slots.length) this.slots = enlarged(this.slots, at * 2);
    if (type >= this.topOfType.length) this.topOfType = enlarged(this.topOfType, type * 2);
  }
}
