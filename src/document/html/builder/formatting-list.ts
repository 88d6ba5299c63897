import type { Draft } from '../../tree/draft.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import type { NodeId } from '../../tree/records.js';
import type { OpenElements, Slot } from './open-elements.js';

/** HTML: the "Noah's Ark clause" keeps this many identical elements. */
const MAX_IDENTICAL = 3;

const NO_ENTRIES: readonly undefined[] = Array.from({ length: Name.U + 1 });

export class FormattingEntry {
  next: FormattingEntry | undefined = undefined;
  nextOfName: FormattingEntry | undefined = undefined;
  /** The entries with the same name and attributes, oldest first. Worked out only when the clause might apply. */
  identical: FormattingEntry[] | undefined = undefined;

  constructor(
    readonly name: Name,
    public node: NodeId,
    /** Where the element is in the stack, if it is still open. */
    public slot: Slot,
    /** The number of markers before the entry. */
    readonly markers: number,
    public previous: FormattingEntry | undefined,
    public previousOfName: FormattingEntry | undefined,
  ) {}
}

/** HTML: "the list of active formatting elements". No operation walks it, so a long list costs no more. */
export class FormattingList {
  last: FormattingEntry | undefined = undefined;
  private markers: number = 0;
  private readonly lastOfName: (FormattingEntry | undefined)[] = NO_ENTRIES.slice();
  private readonly bySlot: (FormattingEntry | undefined)[] = [];
  private bySignature: Map<string, FormattingEntry[]> | undefined = undefined;

  constructor(
    private readonly draft: Draft,
    private readonly open: OpenElements,
  ) {}

  /** Adds the current node. */
  pushCurrent(name: Name): void {
    const { last, open } = this;
    const previousOfName = this.lastOfName[name];
    const entry = new FormattingEntry(name, open.currentNode(), open.top, this.markers, last, previousOfName);
    if (last !== undefined) last.next = entry;
    this.last = this.lastOfName[name] = this.bySlot[open.top] = entry;
    if (previousOfName !== undefined) {
      previousOfName.nextOfName = entry;
      this.limitIdentical(entry);
    }
  }

  pushMarker(): void {
    this.markers++;
  }

  clearToLastMarker(): void {
    while (this.isAfterLastMarker(this.last)) this.remove(this.last);
    if (this.markers > 0) this.markers--;
  }

  /** The last entry called `name` after the last marker. */
  find(name: Name): FormattingEntry | undefined {
    const entry = this.lastOfName[name];
    return this.isAfterLastMarker(entry) ? entry : undefined;
  }

  /** A bit, counted from `Name.A`, for each name that has an entry after the last marker. */
  names(): number {
    if (!this.isAfterLastMarker(this.last)) return 0;
    let bits = 0;
    for (let name = Name.A; name <= Name.U; name++) if (this.find(name) !== undefined) bits |= 1 << (name - Name.A);
    return bits;
  }

  /** The entry of the open element in `slot`. */
  entryAt(slot: Slot): FormattingEntry | undefined {
    const entry = this.bySlot[slot];
    return entry?.node === this.open.nodeAt(slot) ? entry : undefined;
  }

  isOpen(entry: FormattingEntry): boolean {
    return entry.slot <= this.open.top && this.open.nodeAt(entry.slot) === entry.node;
  }

  hasEntryToReopen(): boolean {
    return this.isAfterLastMarker(this.last) && !this.isOpen(this.last);
  }

  /** The earliest entry that must be opened again before text or an inline element is inserted. */
  firstToReopen(): FormattingEntry | undefined {
    let first: FormattingEntry | undefined;
    for (let entry = this.last; this.isAfterLastMarker(entry) && !this.isOpen(entry); entry = entry.previous) {
      first = entry;
    }
    return first;
  }

  /** Makes `entry` stand for the element in `slot`. */
  attach(entry: FormattingEntry, slot: Slot): void {
    entry.node = this.open.nodeAt(slot);
    entry.slot = slot;
    this.bySlot[slot] = entry;
  }

  remove(entry: FormattingEntry): void {
    this.unlink(entry);
    const { previousOfName, nextOfName, identical } = entry;
    if (previousOfName !== undefined) previousOfName.nextOfName = nextOfName;
    if (nextOfName === undefined) this.lastOfName[entry.name] = previousOfName;
    else nextOfName.previousOfName = previousOfName;
    identical?.splice(identical.indexOf(entry), 1);
    // No slot holds this, so the entry is no longer found by its slot.
    entry.node = NONE - 1;
  }

  /** Moves the last entry of its name to just after `bookmark`. */
  moveAfter(entry: FormattingEntry, bookmark: FormattingEntry): void {
    this.unlink(entry);
    entry.previous = bookmark;
    entry.next = bookmark.next;
    if (bookmark.next === undefined) this.last = entry;
    else bookmark.next.previous = entry;
    bookmark.next = entry;
  }

  private unlink({ previous, next }: FormattingEntry): void {
    if (previous !== undefined) previous.next = next;
    if (next === undefined) this.last = previous;
    else next.previous = previous;
  }

  private isAfterLastMarker(entry: FormattingEntry | undefined): entry is FormattingEntry {
    return entry !== undefined && entry.markers === this.markers;
  }

  private limitIdentical(newest: FormattingEntry): void {
    if (!this.isAfterLastMarker(newest.previousOfName?.previousOfName?.previousOfName)) return;
    let entry: FormattingEntry | undefined = newest;
    while (this.isAfterLastMarker(entry.previousOfName) && entry.previousOfName.identical === undefined) {
      entry = entry.previousOfName;
    }
    for (; entry !== undefined; entry = entry.nextOfName) {
      const identical = this.groupOf(entry);
      entry.identical = identical;
      if (identical.push(entry) > MAX_IDENTICAL) this.remove(identical[0]);
    }
  }

  private groupOf({ name, node, markers }: FormattingEntry): FormattingEntry[] {
    const { draft } = this;
    const pairs: string[] = [];
    for (let attribute = draft.firstAttribute(node); attribute !== NONE; attribute = draft.nextAttribute(attribute)) {
      pairs.push(`${draft.attributeNameId(attribute)}=${draft.attributeValue(attribute)}`);
    }
    // A value never holds a NUL.
    const signature = `${markers} ${name} ${pairs.toSorted().join('\0')}`;
    const groups = (this.bySignature ??= new Map<string, FormattingEntry[]>());
    const group = groups.get(signature) ?? [];
    groups.set(signature, group);
    return group;
  }
}
