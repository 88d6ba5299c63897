import { PageLimitError } from '../../../util/errors.js';
import { detached } from '../../../util/memoize.js';

/** Each level indents all of its lines, so without a limit the output would be quadratic. Deeper ones are flattened. */
const MAX_DEPTH = 32;
const MAX_NUMBER = 999_999_999;

export interface List {
  /** The number of the next item, or `null` for bullets. */
  next: number | null;
  readonly step: 1 | -1;
}

/** The last item that was written directly in a container. */
interface WrittenItem {
  readonly list: List;
  readonly number: number | null;
  /** Lists that touch are kept apart by their markers. */
  readonly usesOtherMarker: boolean;
}

/** The document, a quote or a list item. It is written with its first block, so an empty one leaves nothing. */
interface Container {
  readonly list: List | undefined;
  readonly number: number | null;
  /** What begins each line after its first. */
  prefix: string;
  last: WrittenItem | 'paragraph' | 'other' | undefined;
}

/** Lays blocks out in their quotes and list items. */
export class BlockWriter {
  private readonly parts: string[] = [];
  private readonly containers: Container[] = [{ list: undefined, number: null, prefix: '', last: undefined }];
  private writtenContainers: number = 1;
  private flattened: number = 0;

  constructor(private charactersLeft: number) {}

  get isNested(): boolean {
    return this.containers.length > 1;
  }

  /** Opens an item of `list`, or a quote. */
  open(list?: List): void {
    let number = list?.next ?? null;
    if (list !== undefined && number !== null) list.next = number + list.step;
    if (number !== null && (number < 0 || number > MAX_NUMBER)) number = null;
    if (this.containers.length > MAX_DEPTH) this.flattened++;
    else this.containers.push({ list, number, prefix: '', last: undefined });
  }

  close(): void {
    if (this.flattened > 0) this.flattened--;
    else this.containers.pop();
    this.writtenContainers = Math.min(this.writtenContainers, this.containers.length);
  }

  write(block: string, kind: 'paragraph' | 'other'): void {
    const start = this.gap() + this.openers();
    const container = this.containers[this.containers.length - 1];
    const { prefix } = container;
    container.last = kind;
    this.spend(start.length);
    if (prefix === '' || !block.includes('\n')) {
      this.parts.push(start, block);
      return;
    }
    const lines = block.split('\n');
    this.spend(lines.length * prefix.length);
    const blank = prefix.trimEnd();
    this.parts.push(start, lines.map((line, at) => (at === 0 ? '' : line === '' ? blank : prefix) + line).join('\n'));
  }

  /** Counts what a page can make longer than itself: indents, URLs and empty cells. */
  spend(characters: number): void {
    this.charactersLeft -= characters;
    if (this.charactersLeft >= 0) return;
    throw new PageLimitError(
      "The page's Markdown would be far larger than the page, because of its indents, its URLs or its empty cells. " +
        'Convert a part of it with css(query).markdown(), or use text().',
    );
  }

  toString(): string {
    // Joining several blocks makes a string of its own. One block may be a slice of the page.
    return this.parts.length > 2 ? this.parts.join('') : detached(this.parts.join(''));
  }

  /** What ends the block before, and begins the line up to the containers that are new. */
  private gap(): string {
    const { prefix, last } = this.containers[this.writtenContainers - 1];
    if (last === undefined) return '';
    if (!this.isNested) return '\n\n';
    const next = this.containers.at(this.writtenContainers);
    const isNextItem = typeof last === 'object' && last.list === next?.list;
    // Only a bullet or a "1." can interrupt a paragraph.
    const isSublist =
      last === 'paragraph' &&
      this.containers[this.writtenContainers - 1].list !== undefined &&
      next?.list !== undefined &&
      (next.number ?? 1) === 1;
    return isNextItem || isSublist ? `\n${prefix}` : `\n${prefix.trimEnd()}\n${prefix}`;
  }

  private openers(): string {
    let openers = '';
    for (; this.writtenContainers < this.containers.length; this.writtenContainers++) {
      const parent = this.containers[this.writtenContainers - 1];
      const container = this.containers[this.writtenContainers];
      const { list, number } = container;
      const marker = list === undefined ? '> ' : itemMarker(parent, list, number);
      if (list === undefined) parent.last = 'other';
      container.prefix = parent.prefix + (list === undefined ? marker : ' '.repeat(marker.length));
      openers += marker;
    }
    return openers;
  }
}

/** A renderer counts on from a list's first number, so an item that is out of sequence begins a new list. */
function itemMarker(parent: Container, list: List, number: number | null): string {
  const { last } = parent;
  let usesOtherMarker = false;
  if (typeof last === 'object' && (last.number === null) === (number === null)) {
    const continues = last.list === list && (last.number === null || last.number + 1 === number);
    usesOtherMarker = continues === last.usesOtherMarker;
  }
  parent.last = { list, number, usesOtherMarker };
  if (number === null) return usesOtherMarker ? '+ ' : '- ';
  return usesOtherMarker ? `${number}) ` : `${number}. `;
}
