/** RFC 9309, 2.2.2 and 2.2.3: paths and the patterns that match them. Strings here hold one character per byte. */

const UNRESERVED = /[\w.~-]/;
/** An escape, or a byte that may be written either way. URL parsers escape "'" in a query alone, so it is one. */
const RESPELLED = /%[\da-f]{2}|[^\w.~:/?@[\]!&()+,;=%-]/gi;

/** The one spelling in which paths and patterns are compared. A literal "*" or "$" is escaped. */
function canonical(path: string): string {
  return path.replaceAll(RESPELLED, (found) => {
    if (found.length === 1) return `%${found.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
    const character = String.fromCharCode(Number.parseInt(found.slice(1), 16));
    return UNRESERVED.test(character) ? character : found.toUpperCase();
  });
}

/** In a query, "https://" and "https%3A%2F%2F" are the same (figure 4). In a path, "%2F" is no slash. */
function withPlainQuery(path: string): string {
  const query = path.indexOf('?');
  if (query === -1) return path;
  return path.slice(0, query) + path.slice(query).replaceAll('%3A', ':').replaceAll('%2F', '/');
}

/** A URL's path and query, ready to be matched. */
export interface RobotsPath {
  readonly path: string;
  readonly plain: string;
}

export function toRobotsPath(pathAndQuery: string): RobotsPath {
  const path = canonical(pathAndQuery);
  return { path, plain: withPlainQuery(path) };
}

export class Pattern {
  /** Of two rules that match, the longer wins. */
  readonly length: number;
  /** The text between the wildcards. */
  private readonly pieces: readonly string[];
  private readonly reachesEnd: boolean;

  constructor(written: string) {
    this.reachesEnd = written.endsWith('$');
    const spelled = (this.reachesEnd ? written.slice(0, -1) : written).split('*').map(canonical).join('*');
    this.length = spelled.length + Number(this.reachesEnd);
    this.pieces = withPlainQuery(spelled).split(/\*+/);
  }

  matches({ path, plain }: RobotsPath): boolean {
    return this.matchesPath(plain) || (path !== plain && this.matchesPath(path));
  }

  /** The earliest place for a piece leaves most room for the rest, so nothing is ever tried twice. */
  private matchesPath(path: string): boolean {
    const { pieces, reachesEnd } = this;
    if (!path.startsWith(pieces[0])) return false;
    const last = pieces.length - 1;
    let at = pieces[0].length;
    for (let i = 1; i <= last; i++) {
      if (reachesEnd && i === last) return path.length - pieces[i].length >= at && path.endsWith(pieces[i]);
      const found = path.indexOf(pieces[i], at);
      if (found === -1) return false;
      at = found + pieces[i].length;
    }
    return !reachesEnd || at === path.length;
  }
}
