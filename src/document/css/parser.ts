import { asciiLowerCase, words } from '../../util/ascii.js';
import { QueryError } from '../../util/errors.js';
import { readAttribute, readIdOrClass, readQualifiedName } from './parse-attribute.js';
import { Reader } from './reader.js';
import { STATES } from './states.js';
import type { Branch, Combinator, ComplexSelector, Compound, QualifiedName, SimpleSelector, Target } from './syntax.js';

/** Parsing recurses once for each parenthesis, and matching once for each compound as well. */
const MAX_NESTING = 100;
const MAX_DEPTH = 1000;

const COMBINATORS = ['>', '+', '~'] as const;
const NTH_NAME = /^nth-(last-)?(child|of-type)$/;
const EDGE_NAME = /^(first|last|only)-(child|of-type)$/;
const AN_PLUS_B = /(?:(odd)|(even)|([+-]?)(\d*)n(?:[ \t\n\f\r]*([+-])[ \t\n\f\r]*(\d+))?|([+-]?\d+))(?![\w-])/iy;
/** What stays a pseudo-class after a name in XML, where anything else makes a prefixed name such as `atom:link`. */
const STRUCTURAL_NAME = /^(?:root|scope|empty|first|last)$|-(?:child|of-type)$/i;

/** States that only a user, a script or a shadow tree can bring about. */
const NEVER: ReadonlySet<string> = new Set(
  words(`
    active active-view-transition autofill -webkit-autofill buffering current focus focus-visible focus-within fullscreen
    future host hover modal past picture-in-picture playing popover-open seeking stalled target target-within
    user-invalid user-valid visited volume-locked
  `),
);

// prettier-ignore
const CHEAPEST_FIRST: readonly SimpleSelector['kind'][] = [
  'never', 'scope', 'id', 'class', 'attribute', 'state', 'nth', 'lang', 'dir', 'is', 'not', 'has', 'contains',
];

class Parser {
  private readonly reader: Reader;
  private scopeCount: number = 0;
  private nesting: number = 0;
  /** The longest chain of compounds, through nested selectors, in the list that is being read. */
  private depth: number = 0;
  private isInHas: boolean = false;
  private hasPassedLimit: boolean = false;

  constructor(
    query: string,
    private readonly isXml: boolean,
  ) {
    this.reader = new Reader(query);
  }

  parse(): Branch[] {
    const { reader } = this;
    const branches: Branch[] = [];
    do {
      reader.skipSpace();
      const { at } = reader;
      this.scopeCount = 0;
      const selector = this.complex(true);
      branches.push({ selector, at, targetAt: reader.at, target: this.target(), scopeCount: this.scopeCount });
      reader.skipSpace();
    } while (reader.take(','));
    if (reader.next !== '') reader.fail(`unexpected "${reader.next}"`);
    return branches;
  }

  private target(): Target {
    const { reader } = this;
    const start = reader.at;
    if (!reader.take('::')) return { kind: 'element' };
    const pseudoElement = asciiLowerCase(reader.identifier() ?? '');
    if (pseudoElement === 'text') return { kind: 'text' };
    if (pseudoElement !== 'attr') reader.fail('expected "::text" or "::attr(name)"', start);
    reader.expect('(');
    reader.skipSpace();
    const name = reader.string() ?? this.attributeName();
    if (name === '') reader.fail('expected an attribute name');
    reader.skipSpace();
    reader.expect(')');
    return { kind: 'attribute', name };
  }

  /** Pages use names such as `xlink:href` and `@click.stop`, which are no identifiers. */
  private attributeName(): string {
    const { reader } = this;
    let name = reader.nameChars();
    for (let mark; (mark = reader.match(/[:|@.]/y)?.[0]) !== undefined;) {
      name += (mark === '|' ? ':' : mark) + reader.nameChars();
    }
    return name;
  }

  private combinator(): Combinator | null {
    const combinator = COMBINATORS.find((symbol) => this.reader.take(symbol)) ?? null;
    this.reader.skipSpace();
    return combinator;
  }

  private complex(mayLead: boolean): ComplexSelector {
    const { reader, depth: depthOfOthers } = this;
    reader.skipSpace();
    this.depth = 0;
    const compounds = [this.compound(mayLead ? this.combinator() : null)];
    for (;;) {
      const sawSpace = reader.skipSpace();
      const combinator = ['', ',', ')'].includes(reader.next) ? null : (this.combinator() ?? (sawSpace ? ' ' : null));
      if (combinator === null) break;
      if (this.depth + compounds.length >= MAX_DEPTH) this.passLimit(`it chains more than ${MAX_DEPTH} selectors`);
      compounds.push(this.compound(combinator));
    }
    if (this.depth + compounds.length > MAX_DEPTH) this.passLimit(`it chains more than ${MAX_DEPTH} selectors`);
    this.depth = Math.max(depthOfOthers, this.depth + compounds.length);
    return compounds;
  }

  private passLimit(problem: string): never {
    this.hasPassedLimit = true;
    this.reader.fail(problem);
  }

  private compound(combinator: Combinator | null): Compound {
    const { reader } = this;
    const start = reader.at;
    const type = this.type();
    const parts: SimpleSelector[] = [];
    for (reader.skipComments(); !reader.sees('::'); reader.skipComments()) {
      if (reader.take('#')) parts.push(readIdOrClass(reader, 'id'));
      else if (reader.take('.')) parts.push(readIdOrClass(reader, 'class'));
      else if (reader.take('[')) parts.push(readAttribute(reader, this.isXml));
      else if (reader.take('&')) parts.push(this.scope());
      else if (reader.take(':')) parts.push(...this.pseudoClass());
      else if (reader.at === start) reader.fail(`expected a selector${reader.next === '/' ? ' (is this XPath?)' : ''}`);
      else break;
    }
    parts.sort((a, b) => CHEAPEST_FIRST.indexOf(a.kind) - CHEAPEST_FIRST.indexOf(b.kind));
    return { combinator, type, parts };
  }

  private type(): QualifiedName {
    const { reader } = this;
    const type = readQualifiedName(reader, this.isXml);
    const end = reader.at;
    if (!this.isXml || type.prefix !== null || type.name === null || !reader.take(':')) return type;
    const name = reader.identifier();
    if (name !== null && reader.next !== '(' && !STRUCTURAL_NAME.test(name)) return { prefix: type.name, name };
    reader.at = end;
    return type;
  }

  private scope(): SimpleSelector {
    this.scopeCount++;
    return { kind: 'scope' };
  }

  private pseudoClass(): SimpleSelector[] {
    const { reader } = this;
    const start = reader.at - 1;
    const name = asciiLowerCase(reader.identifier() ?? reader.fail('expected the name of a pseudo-class'));
    if (reader.take('(')) {
      if (++this.nesting > MAX_NESTING) this.passLimit(`it nests more than ${MAX_NESTING} deep`);
      reader.skipSpace();
      const selector = this.functional(name, start) ?? this.failUnknown(name, '()', start);
      reader.skipSpace();
      reader.expect(')');
      this.nesting--;
      return [selector];
    }
    if (name === 'scope') return [this.scope()];
    if (NEVER.has(name)) return [{ kind: 'never' }];
    if (STATES.has(name)) return [{ kind: 'state', value: name }];
    const [, edge, kind] = EDGE_NAME.exec(name) ?? this.failUnknown(name, '', start);
    const among = kind === 'child' ? 'all' : 'type';
    const ends = edge === 'only' ? [false, true] : [edge === 'last'];
    return ends.map((fromEnd) => ({ kind: 'nth', step: 0, offset: 1, fromEnd, among }));
  }

  private failUnknown(name: string, parentheses: string, at: number): never {
    const hint = name === 'text' || name === 'attr' ? ` (write "::${name}${parentheses}")` : '';
    this.reader.fail(`unknown pseudo-class ":${name}${parentheses}"${hint}`, at);
  }

  private functional(name: string, start: number): SimpleSelector | null {
    const { reader } = this;
    switch (name) {
      case 'is':
      case 'where':
        return { kind: 'is', selectors: this.forgivingList() };
      case 'not':
        return { kind: name, selectors: this.list(false) };
      case 'has': {
        if (this.isInHas) reader.fail(":has() can't be used inside :has()", start);
        this.isInHas = true;
        const selectors = this.list(true);
        this.isInHas = false;
        return { kind: name, selectors };
      }
      case 'contains':
        return { kind: name, value: this.word('text') };
      case 'lang':
        return { kind: name, ranges: this.commaSeparated(() => asciiLowerCase(this.word('a language'))) };
      case 'dir':
        return { kind: name, value: asciiLowerCase(reader.identifier() ?? reader.fail('expected "ltr" or "rtl"')) };
      case 'state':
        this.word('a name');
        return { kind: 'never' };
      default: {
        const nthName = NTH_NAME.exec(name);
        return nthName === null ? null : this.nth(nthName[1] !== undefined, nthName[2] === 'child');
      }
    }
  }

  private word(what: string): string {
    const { reader } = this;
    return reader.string() ?? reader.identifier() ?? reader.fail(`expected ${what} in quotes`);
  }

  private nth(fromEnd: boolean, isChild: boolean): SimpleSelector {
    const { reader } = this;
    const [, odd, even, sign, factor, offsetSign, offsetDigits, index] =
      reader.match(AN_PLUS_B) ?? reader.fail('expected a position, such as 2 or 2n+1');
    const step = index ? 0 : odd || even ? 2 : Number(sign + (factor || '1'));
    const offset = odd ? 1 : Number(index ?? (offsetDigits ? offsetSign + offsetDigits : 0));
    reader.skipSpace();
    const hasFilter = isChild && reader.match(/of(?![\w-])/iy) !== null;
    return { kind: 'nth', step, offset, fromEnd, among: hasFilter ? this.list(false) : isChild ? 'all' : 'type' };
  }

  private commaSeparated<Item>(read: () => Item): Item[] {
    const items: Item[] = [];
    do {
      this.reader.skipSpace();
      items.push(read());
      this.reader.skipSpace();
    } while (this.reader.take(','));
    return items;
  }

  private list(mayLead: boolean): ComplexSelector[] {
    return this.commaSeparated(() => this.complex(mayLead));
  }

  /** The argument of `:is()` and `:where()`, which skip a part that they can't parse. */
  private forgivingList(): ComplexSelector[] {
    const { reader, nesting, isInHas } = this;
    const read = (): ComplexSelector[] => {
      const { at } = reader;
      const { depth } = this;
      try {
        const selector = this.complex(false);
        if (reader.next === ',' || reader.next === ')') return [selector];
      } catch (error) {
        if (!(error instanceof QueryError) || this.hasPassedLimit) throw error;
      }
      [reader.at, this.depth, this.nesting, this.isInHas] = [at, depth, nesting, isInHas];
      reader.skipArgument();
      return [];
    };
    return this.commaSeparated(read).flat();
  }
}

export function parseSelectors(query: string, isXml: boolean): Branch[] {
  return new Parser(query, isXml).parse();
}
