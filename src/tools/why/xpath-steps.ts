import { isName, Tokens } from '../../document/xpath/tokens.js';
import { type Cut, type QueryPath, pathOf, type Test } from './steps.js';

const NODE_TYPE = /^(?:node|text|comment|processing-instruction)$/;
const LITERAL = String.raw`\s*(?:"([^"]*)"|'([^']*)')\s*`;
const OWN_TEXT = String.raw`\s*(?:\.|text\(\)|normalize-space\(\s*(?:\.|text\(\))?\s*\))\s*`;
const ATTRIBUTE = String.raw`\s*@([\w:.-]+)\s*`;
const CALL = String.raw`\s*(?:contains|starts-with|ends-with)\(`;
const ON_ATTRIBUTE = [`^${ATTRIBUTE}(?:=${LITERAL})?$`, String.raw`^${CALL}${ATTRIBUTE},${LITERAL}\)\s*$`].map(
  (pattern) => new RegExp(pattern),
);
const ON_TEXT = [`^${OWN_TEXT}=${LITERAL}$`, String.raw`^${CALL}${OWN_TEXT},${LITERAL}\)\s*$`].map(
  (pattern) => new RegExp(pattern),
);
const HAS_CLASS = new RegExp(String.raw`^\s*has-class\(${LITERAL}\)\s*$`);

function testOfPredicate(inside: string): Test {
  if (/^\s*\d+\s*$/.test(inside)) return { kind: 'position', position: Number(inside) };
  const firstOf = (patterns: RegExp[]): (string | undefined)[] =>
    patterns.flatMap((pattern) => pattern.exec(inside)?.slice(1) ?? []).filter((group) => group !== undefined);
  const [[name, value], [text], [className]] = [ON_ATTRIBUTE, ON_TEXT, [HAS_CLASS]].map(firstOf);
  if (name !== undefined) return { kind: 'attribute', name, value };
  if (text !== undefined) return { kind: 'contains', value: text };
  return className === undefined ? { kind: 'other' } : { kind: 'class', name: className };
}

/** Finds the paths of a valid expression, but for those inside predicates. */
class PathFinder {
  private readonly tokens: Tokens;
  /** Where the last token that was taken ends. */
  private end: number = 0;

  constructor(private readonly query: string) {
    this.tokens = new Tokens(query);
  }

  /** Operands and operators take turns, up to a closing parenthesis or the end. */
  expression(): QueryPath[] {
    const { tokens } = this;
    const paths: QueryPath[] = [];
    while (tokens.next !== '' && tokens.next !== ')') {
      while (tokens.next === '-') this.advance();
      paths.push(...this.operand());
      if (tokens.next !== '' && tokens.next !== ')') this.advance();
    }
    return paths;
  }

  private advance(): string {
    this.end = this.tokens.at + this.tokens.next.length;
    return this.tokens.advance();
  }

  private operand(): QueryPath[] {
    const { tokens } = this;
    const { at, next } = tokens;
    if (/^(?:["'$]|\.?\d)/.test(next)) return (this.advance(), []);
    const isCall = isName(next) && tokens.peek() === '(' && !NODE_TYPE.test(next);
    if (!isCall && next !== '(') return [pathOf(this.query, this.steps([this.step(at)]))];
    if (isCall) this.advance();
    this.advance();
    const inner = this.expression();
    this.advance();
    const cuts = this.steps([{ leadAt: at, textAt: at, end: this.end, test: { kind: 'other' } }]);
    if (cuts.length === 1 && next !== 'id') return inner;
    const outer = pathOf(this.query, cuts);
    return [inner.length === 1 && !isCall ? [...inner[0], ...outer.slice(1)] : outer];
  }

  private steps(cuts: Cut[]): Cut[] {
    for (;;) {
      if (this.tokens.next === '[') cuts.push(this.predicate());
      else if (this.tokens.next.startsWith('/')) cuts.push(this.step(this.end));
      else return cuts;
    }
  }

  private step(leadAt: number): Cut {
    const { tokens } = this;
    if (tokens.next.startsWith('/')) this.advance();
    let isAttribute = tokens.next === '@';
    if (tokens.peek() === '::') isAttribute = this.advance() === 'attribute';
    if (tokens.next === '@' || tokens.next === '::') this.advance();
    const isRootAlone = !isName(tokens.next) && !['*', '.', '..'].includes(tokens.next);
    const textAt = isRootAlone ? this.end : tokens.at;
    const name = isRootAlone ? '' : this.advance();
    let test: Test = isName(name) ? { kind: isAttribute ? 'attribute-value-of' : 'tag', name } : { kind: 'other' };
    if (tokens.next === '(') {
      while (this.advance() !== ')');
      test = { kind: name === 'text' ? 'text-of' : 'other' };
    }
    return { leadAt, textAt, end: this.end, test };
  }

  private predicate(): Cut {
    const [leadAt, textAt] = [this.end, this.tokens.at];
    let depth = 0;
    do {
      const token = this.advance();
      depth += token === '[' ? 1 : token === ']' ? -1 : 0;
    } while (depth > 0);
    return { leadAt, textAt, end: this.end, test: testOfPredicate(this.query.slice(textAt + 1, this.end - 1)) };
  }
}

/** The query must be valid. Each location step and each predicate is a step. */
export function xpathPaths(query: string): QueryPath[] {
  return new PathFinder(query).expression();
}
