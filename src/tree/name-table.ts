import { PageLimitError } from '../model/errors.js';
import { KNOWN_NAMES, Name } from './known-names.js';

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

  /** The id of `name`, or `Name.None`, which nothing bears, if the document doesn't use it. */
  find(name: string): Name {
    return KNOWN_IDS.get(name) ?? this.ids?.get(name) ?? Name.None;
  }

  intern(name: string): Name {
    const found = this.find(name);
    if (found !== Name.None) return found;
    const id = KNOWN_NAMES.length + this.spellings.length;
    if (id > MAX_NAMES) {
      throw new PageLimitError(`The page uses more than ${MAX_NAMES.toLocaleString('en')} different names.`);
    }
    this.spellings.push(name);
    (this.ids ??= new Map()).set(name, id);
    return id;
  }

  spelling(id: Name): string {
    return id < KNOWN_NAMES.length ? KNOWN_NAMES[id] : this.spellings[id - KNOWN_NAMES.length];
  }
}
