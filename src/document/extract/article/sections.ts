import type { Block } from './layout.js';

/** A heading's box must hold this much more text than the heading to be its section, and not only its wrapper. */
const MIN_SECTION_LENGTH = 60;
const MAX_WRAPPERS = 4;

/** A heading, and the blocks that come under it. */
export interface Section {
  readonly index: number;
  /** The heading's block. */
  readonly heading: number;
  readonly parent: Section | null;
  /** It ends here, or at the next heading of its level if that comes first. */
  readonly end: number;
}

export class Sections {
  readonly all: Section[] = [];
  /** A heading is in its own section. */
  readonly byBlock: (Section | null)[] = [];

  constructor(blocks: readonly Block[]) {
    let open: Section | null = null;
    for (let at = 0; at < blocks.length; at++) {
      const { headingLevel, length, box } = blocks[at];
      while (open !== null && open.end <= at) open = open.parent;
      if (headingLevel > 0) {
        while (open !== null && blocks[open.heading].headingLevel >= headingLevel) open = open.parent;
        let scope = box.group;
        for (let step = 0; step < MAX_WRAPPERS; step++) {
          if (scope.end === at + 1 || scope.length < length + MIN_SECTION_LENGTH) scope = scope.group;
        }
        open = { index: this.all.length, heading: at, parent: open, end: scope.end };
        this.all.push(open);
      }
      this.byBlock.push(open);
    }
  }
}
