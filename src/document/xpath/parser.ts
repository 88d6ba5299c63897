import { nearest } from '../../util/nearest.js';
import { ANY_DESCENDANT, outermostOrigin, PARENT, SELF, simplifyFilter, simplifySteps, traitsOf } from './analysis.js';
import { FUNCTIONS, type XPathFunction } from './functions.js';
import { AXES, type Axis, type Expression, type ExpressionForm, type NodeTest, type Step } from './syntax.js';
import { isName, Tokens } from './tokens.js';

/** Parsing recurses once for each bracket, and evaluating once for each operator and step as well. */
const MAX_NESTING = 100;
const MAX_DEPTH = 400;

const NODE_TYPES = ['node', 'text', 'comment', 'processing-instruction'] as const;

/** Loosest first. */
const RELATIONS = [
  ['=', '!='],
  ['<', '<=', '>', '>='],
] as const;
const ARITHMETIC = [
  ['+', '-'],
  ['*', 'div', 'mod'],
] as const;

interface VariableUse {
  readonly name: string;
  readonly at: number;
}

export interface ParsedXPath {
  readonly expression: Expression;
  readonly variables: readonly VariableUse[];
}

function describeArity({ least, most }: XPathFunction): string {
  if (least === most) return `${least} argument${least === 1 ? '' : 's'}`;
  return most === Infinity ? `${least} or more arguments` : `${least} or ${most} arguments`;
}

class Parser {
  private readonly tokens: Tokens;
  private readonly variables: VariableUse[] = [];
  private nesting: number = 0;
  private openPredicates: number = 0;

  constructor(query: string) {
    this.tokens = new Tokens(query);
  }

  parse(): ParsedXPath {
    const { tokens } = this;
    const expression = this.expression();
    if (tokens.next !== '') tokens.fail(`unexpected "${tokens.next.slice(0, 40)}"`);
    return { expression, variables: this.variables };
  }

  private make(form: ExpressionForm, at: number): Expression {
    const traits = traitsOf(form);
    if (traits.depth > MAX_DEPTH) this.tokens.fail(`it nests or chains more than ${MAX_DEPTH} operations`);
    return { ...form, ...traits, at };
  }

  private needNodes(expression: Expression): Expression {
    const { type, at } = expression;
    return type === 'nodes' ? expression : this.tokens.fail(`expected nodes, not a ${type}`, at);
  }

  private expression(): Expression {
    if (this.nesting++ > MAX_NESTING) this.tokens.fail(`it nests more than ${MAX_NESTING} deep`);
    const expression = this.series('or', 'or', () => this.series('and', 'and', () => this.relation(0)));
    this.nesting--;
    return expression;
  }

  /** Operands in one flat list, so that there may be any number of them. */
  private series(kind: 'or' | 'and' | 'union', separator: string, read: () => Expression): Expression {
    const operands = [read()];
    while (this.tokens.take(separator)) operands.push(read());
    if (operands.length === 1) return operands[0];
    if (kind === 'union') for (const operand of operands) this.needNodes(operand);
    return this.make({ kind, operands }, operands[0].at);
  }

  private relation(level: number): Expression {
    if (level === RELATIONS.length) return this.arithmetic(0);
    let left = this.relation(level + 1);
    for (let operator; (operator = RELATIONS[level].find((symbol) => this.tokens.take(symbol))) !== undefined;) {
      left = this.make({ kind: 'relation', operator, left, right: this.relation(level + 1) }, left.at);
    }
    return left;
  }

  private arithmetic(level: number): Expression {
    if (level === ARITHMETIC.length) return this.unary();
    let left = this.arithmetic(level + 1);
    for (let operator; (operator = ARITHMETIC[level].find((symbol) => this.tokens.take(symbol))) !== undefined;) {
      left = this.make({ kind: 'arithmetic', operator, left, right: this.arithmetic(level + 1) }, left.at);
    }
    return left;
  }

  private unary(): Expression {
    const { at } = this.tokens;
    let signs = 0;
    while (this.tokens.take('-')) signs++;
    let operand = this.series('union', '|', () => this.path());
    while (signs-- > 0) operand = this.make({ kind: 'negation', operand }, at);
    return operand;
  }

  private path(): Expression {
    const { tokens } = this;
    const { at } = tokens;
    if (tokens.next === '/' && !isName(tokens.peek()) && !['@', '*', '.', '..'].includes(tokens.peek())) {
      tokens.advance();
      return this.make({ kind: 'path', origin: 'root', steps: [] }, at);
    }
    if (tokens.next.startsWith('/')) {
      return this.make({ kind: 'path', origin: 'root', steps: simplifySteps(this.furtherSteps()) }, at);
    }
    let source = this.primary();
    if (source === null) {
      const written = [this.step(), ...this.furtherSteps()];
      const origin = this.openPredicates === 0 ? outermostOrigin(written) : 'context';
      return this.make({ kind: 'path', origin, steps: simplifySteps(written) }, at);
    }
    if (tokens.next === '[') source = this.make(simplifyFilter(this.needNodes(source), this.predicates()), at);
    if (!tokens.next.startsWith('/')) return source;
    return this.make({ kind: 'path', origin: this.needNodes(source), steps: simplifySteps(this.furtherSteps()) }, at);
  }

  private primary(): Expression | null {
    const { tokens } = this;
    const { at, next } = tokens;
    const value = /^\.?\d/.test(next) ? Number(tokens.advance()) : tokens.string();
    if (value !== null) return this.make({ kind: 'literal', value }, at);
    if (/^\$./.test(next)) {
      const name = tokens.advance().slice(1);
      this.variables.push({ name, at });
      return this.make({ kind: 'variable', name }, at);
    }
    if (tokens.take('(')) {
      const inner = this.expression();
      tokens.expect(')');
      return inner;
    }
    return isName(next) && tokens.peek() === '(' && !NODE_TYPES.some((type) => type === next) ? this.call() : null;
  }

  private call(): Expression {
    const { tokens } = this;
    const { at } = tokens;
    const name = tokens.advance();
    const callee = FUNCTIONS.get(name) ?? this.failUnknown('function', name, [...FUNCTIONS.keys()], at);
    tokens.expect('(');
    const args = tokens.next === ')' ? [] : [this.expression()];
    while (tokens.take(',')) args.push(this.expression());
    tokens.expect(')');
    if (args.length < callee.least || args.length > callee.most) {
      tokens.fail(`${name}() takes ${describeArity(callee)}, not ${args.length}`, at);
    }
    // An only argument that is left out is the context node.
    if (args.length === 0 && callee.most === 1)
      args.push(this.make({ kind: 'path', origin: 'context', steps: [] }, at));
    if (callee.takesNodes === true) this.needNodes(args[0]);
    return this.make({ kind: 'call', name, callee, args }, at);
  }

  private failUnknown(what: string, name: string, known: readonly string[], at: number): never {
    const shown = name.slice(0, 40);
    const meant = nearest(shown, known);
    const hint = meant === undefined ? 'XPath 1.0 has none of that name' : `the nearest in XPath 1.0 is "${meant}"`;
    this.tokens.fail(`unknown ${what} "${shown}" (${hint})`, at);
  }

  private furtherSteps(): Step[] {
    const steps: Step[] = [];
    while (this.tokens.next.startsWith('/')) {
      if (this.tokens.advance() === '//') steps.push(ANY_DESCENDANT);
      steps.push(this.step());
    }
    return steps;
  }

  private step(): Step {
    if (this.tokens.take('.')) return SELF;
    if (this.tokens.take('..')) return PARENT;
    return { axis: this.axis(), test: this.nodeTest(), predicates: this.predicates() };
  }

  private axis(): Axis {
    const { tokens } = this;
    if (tokens.take('@')) return 'attribute';
    if (tokens.peek() !== '::') return 'child';
    const axis = AXES.find((name) => tokens.take(name)) ?? this.failUnknown('axis', tokens.next, AXES, tokens.at);
    tokens.advance();
    return axis;
  }

  private nodeTest(): NodeTest {
    const { tokens } = this;
    if (tokens.take('*')) return { kind: '*' };
    if (!isName(tokens.next)) tokens.fail('expected a name or a node test');
    if (tokens.peek() !== '(') return { kind: 'name', at: tokens.at, name: tokens.advance() };
    const kind = NODE_TYPES.find((type) => tokens.take(type)) ?? tokens.fail("a function call can't be a step");
    tokens.advance();
    const test = kind === 'processing-instruction' ? { kind, target: tokens.string() } : { kind };
    tokens.expect(')');
    return test;
  }

  private predicates(): Expression[] {
    const predicates: Expression[] = [];
    this.openPredicates++;
    while (this.tokens.take('[')) {
      predicates.push(this.expression());
      this.tokens.expect(']');
    }
    this.openPredicates--;
    return predicates;
  }
}

export function parseXPath(query: string): ParsedXPath {
  return new Parser(query).parse();
}
