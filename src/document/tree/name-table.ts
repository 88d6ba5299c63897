import { asciiLowerCase } from '../../util/ascii.js';
import { PageLimitError } from '../../util/errors.js';
import { formatCount } from '../../util/printable.js';
import { KNOWN_NAMES, Name } from './known-names.js';
import type { Source } from './source.js';

const KNOWN_IDS: ReadonlyMap<string, Name> = new Map(KNOWN_NAMES.map((name, id) => [name, id]));

const MAX_NAMES = 8_000_000;

/** The id that `name` has in every document, or `Name.None` if each document numbers it for itself. */
export function knownName(name: string): Name {
  return KNOWN_IDS.get(name) ?? Name.None;
}

/** One document's tag and attribute names, as small integers. HTML names are kept in lower case. */
export class NameTable {
  private readonly spellings: string[] = [];
  private ids: Map<string, Name> | undefined = undefined;
  /** Until something needs the spellings: where each starts and ends in the source. Most are never asked for. */
  private readonly ranges: number[] = [];

  constructor(private readonly source: Source) {}

  /** The id of `name`, or `Name.None`, which nothing bears, if the document doesn't use it. */
  find(name: string): Name {
    return KNOWN_IDS.get(name) ?? this.ownIds().get(name) ?? Name.None;
  }

  intern(name: string): Name {
    const found = this.find(name);
    if (found !== Name.None) return found;
    const id = KNOWN_NAMES.length + this.spellings.length;
    if (id > MAX_NAMES) {
      throw new PageLimitError(`The page uses more than ${formatCount(MAX_NAMES)} different names.`);
    }
    this.spellings.push(name);
    this.ownIds().set(name, id);
    return id;
  }

  /** For an HTML name in the source. `isNew`: it is not a known name, nor one of an earlier call. */
  internRange(start: number, end: number, isNew: boolean): Name {
    if (isNew && this.ids === undefined) return KNOWN_NAMES.length + (this.ranges.push(start, end) >> 1) - 1;
    return this.intern(asciiLowerCase(this.source.slice(start, end)));
  }

  spelling(id: Name): string {
    if (id < KNOWN_NAMES.length) return KNOWN_NAMES[id];
    this.ownIds();
    return this.spellings[id - KNOWN_NAMES.length];
  }

  private ownIds(): Map<string, Name> {
    if (this.ids !== undefined) return this.ids;
    const { ranges } = this;
    this.ids = new Map();
    for (let at = 0; at < ranges.length; at += 2) this.internRange(ranges[at], ranges[at + 1], false);
    return this.ids;
  }
}
