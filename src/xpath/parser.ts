import { QueryError } from '../model/errors.js';
import { AXES, type Axis, type Expression, type NodeTest, type Operator, type Step } from './syntax.js';

const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_.\u00b7-]*`;
const TOKEN = new RegExp(
  String.raw`[ \t\r\n]*(\d+(?:\.\d*)?|\.\d+|"[^"]*"|'[^']*'|\$?${NAME}(?::(?:${NAME}|\*))?|\.\.|::|//|[!<>]=|[^ \t\r\n]|$)`,
  'uy',
);
const IS_NAME = /^[\p{L}_]/u;
const NODE_TYPES = ['node', 'text', 'comment', 'processing-instruction'] as const;
const ANY_DESCENDANT: Step = { axis: 'descendant-or-self', test: { kind: 'node' }, predicates: [] };

/** Loosest first. */
const PRECEDENCE: readonly (readonly Operator[])[] = [
  ['or'],
  ['and'],
  ['=', '!='],
  ['<', '<=', '>', '>='],
  ['+', '-'],
  ['*', 'div', 'mod'],
];

class Parser {
  /** The next token, which is empty at the end, and its offset. */
  private token: string = '';
  private at: number = 0;

  constructor(private readonly query: string) {
    this.advance();
  }

  parse(): Expression {
    const expression = this.binary(0);
    return this.token === '' ? expression : this.fail(`unexpected "${this.token}"`);
  }

  private fail(problem: string): never {
    throw new QueryError('XPath expression', problem, this.query, this.at);
  }

  private peek(): string {
    TOKEN.lastIndex = this.at + this.token.length;
    return TOKEN.exec(this.query)?.[1] ?? '';
  }

  private advance(): string {
    const taken = this.token;
    this.token = this.peek();
    this.at = TOKEN.lastIndex - this.token.length;
    return taken;
  }

  private take(token: string): boolean {
    const isNext = this.token === token;
    if (isNext) this.advance();
    return isNext;
  }

  private expect(token: string): void {
    if (!this.take(token)) this.fail(`expected "${token}"`);
  }

  private binary(level: number): Expression {
    if (level === PRECEDENCE.length) return this.unary();
    let left = this.binary(level + 1);
    for (;;) {
      const { at } = this;
      const operator = PRECEDENCE[level].find((symbol) => this.take(symbol));
      if (operator === undefined) return left;
      left = { kind: 'binary', operator, left, right: this.binary(level + 1), at };
    }
  }

  private unary(): Expression {
    const { at } = this;
    if (this.take('-')) return { kind: 'negation', operand: this.unary(), at };
    let left = this.path();
    while (this.take('|')) left = { kind: 'binary', operator: '|', left, right: this.path(), at };
    return left;
  }

  private path(): Expression {
    const { at } = this;
    if (this.token === '/' && !/^[\p{L}_@*.]/u.test(this.peek())) {
      this.advance();
      return { kind: 'path', start: 'root', steps: [], at };
    }
    if (this.token.startsWith('/')) return { kind: 'path', start: 'root', steps: this.furtherSteps(), at };
    const source = this.primary();
    if (source === null) return { kind: 'path', start: 'context', steps: [this.step(), ...this.furtherSteps()], at };
    const predicates = this.predicates();
    const start: Expression = predicates.length === 0 ? source : { kind: 'filter', source, predicates, at };
    return this.token.startsWith('/') ? { kind: 'path', start, steps: this.furtherSteps(), at } : start;
  }

  private primary(): Expression | null {
    const { at, token } = this;
    if (token === '"' || token === "'") this.fail('the string has no closing quote');
    if (/^["']/.test(token)) return { kind: 'literal', value: this.advance().slice(1, -1), at };
    if (/^\.?\d/.test(token)) return { kind: 'literal', value: Number(this.advance()), at };
    if (/^\$./.test(token)) return { kind: 'variable', name: this.advance().slice(1), at };
    if (this.take('(')) {
      const inner = this.binary(0);
      this.expect(')');
      return inner;
    }
    if (!IS_NAME.test(token) || this.peek() !== '(' || NODE_TYPES.some((type) => type === token)) return null;
    this.advance();
    this.advance();
    const args = this.token === ')' ? [] : [this.binary(0)];
    while (this.take(',')) args.push(this.binary(0));
    this.expect(')');
    return { kind: 'call', name: token, args, at };
  }

  private furtherSteps(): Step[] {
    const steps: Step[] = [];
    while (this.token.startsWith('/')) {
      if (this.advance() === '//') steps.push(ANY_DESCENDANT);
      steps.push(this.step());
    }
    return steps;
  }

  private step(): Step {
    if (this.take('.')) return { ...ANY_DESCENDANT, axis: 'self' };
    if (this.take('..')) return { ...ANY_DESCENDANT, axis: 'parent' };
    return { axis: this.axis(), test: this.nodeTest(), predicates: this.predicates() };
  }

  private axis(): Axis {
    if (this.take('@')) return 'attribute';
    if (this.peek() !== '::') return 'child';
    const axis = AXES.find((name) => this.take(name)) ?? this.fail(`unknown axis "${this.token}"`);
    this.advance();
    return axis;
  }

  private nodeTest(): NodeTest {
    if (this.take('*')) return { kind: '*' };
    if (!IS_NAME.test(this.token)) this.fail('expected a name or a node test');
    if (this.peek() !== '(') return { kind: 'name', name: this.advance() };
    const kind = NODE_TYPES.find((type) => this.take(type)) ?? this.fail('a function call is not a step');
    this.advance();
    if (kind === 'processing-instruction' && /^["']./.test(this.token)) this.advance();
    this.expect(')');
    return { kind };
  }

  private predicates(): Expression[] {
    const predicates: Expression[] = [];
    while (this.take('[')) {
      predicates.push(this.binary(0));
      this.expect(']');
    }
    return predicates;
  }
}

export function parseXPath(query: string): Expression {
  return new Parser(query).parse();
}
