import { asciiLowerCase } from '../model/ascii.js';
import { QueryError } from '../model/errors.js';
import { memoize } from '../model/memoize.js';
import { NodeKind } from '../tree/layout.js';
import { attributeOfRef, inDocumentOrder, isAttributeRef, nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import type { Tree } from '../tree/tree.js';
import { rootOf, WALKS } from './axes.js';
import { FUNCTIONS } from './functions.js';
import { parseXPath } from './parser.js';
import type { Expression, Step } from './syntax.js';
import { compare, type Context, type Evaluator, toBoolean, toNumber } from './values.js';

type Of<Kind> = Extract<Expression, { kind: Kind }>;
type NodeSetChange = (context: Context, nodes: NodeRef[]) => NodeRef[];

const ARITHMETIC = {
  '+': (a: number, b: number): number => a + b,
  '-': (a: number, b: number): number => a - b,
  '*': (a: number, b: number): number => a * b,
  div: (a: number, b: number): number => a / b,
  mod: (a: number, b: number): number => a % b,
};

function compileTest({ axis, test }: Step): (tree: Tree, ref: NodeRef) => boolean {
  const isOfKind =
    (kind: NodeKind) =>
    (tree: Tree, ref: NodeRef): boolean =>
      !isAttributeRef(ref) && tree.kind(ref) === kind;
  const isElement = isOfKind(NodeKind.Element);
  switch (test.kind) {
    case 'node':
      return (tree, ref) => tree.kind(nodeOfRef(ref)) !== NodeKind.Doctype;
    case 'text':
      return isOfKind(NodeKind.Text);
    case 'comment':
      return isOfKind(NodeKind.Comment);
    case 'processing-instruction':
      return () => false;
    case '*':
      return axis === 'attribute' ? () => true : isElement;
    case 'name': {
      const name = asciiLowerCase(test.name);
      if (axis === 'attribute')
        return (tree, ref) => tree.attributeKey(nodeOfRef(ref), attributeOfRef(tree, ref)) === name;
      return (tree, ref) => isElement(tree, ref) && tree.names.spelling(tree.nameId(ref)) === name;
    }
  }
}

class Compiler {
  constructor(private readonly query: string) {}

  compile(expression: Expression): Evaluator {
    switch (expression.kind) {
      case 'literal':
        return () => expression.value;
      case 'variable': {
        const { name, at } = expression;
        return ({ variables }) =>
          Object.hasOwn(variables, name) ? variables[name] : this.fail(`no value was given for $${name}`, at);
      }
      case 'negation': {
        const operand = this.compile(expression.operand);
        return (context) => -toNumber(context.tree, operand(context));
      }
      case 'filter': {
        const [source, filter] = [this.nodes(expression.source), this.predicates(expression.predicates)];
        return (context) => filter(context, source(context));
      }
      case 'call':
        return this.call(expression);
      case 'binary':
        return this.binary(expression);
      case 'path':
        return this.path(expression);
    }
  }

  private fail(problem: string, at: number): never {
    throw new QueryError('XPath expression', problem, this.query, at);
  }

  private nodes(expression: Expression): Evaluator<NodeRef[]> {
    const evaluate = this.compile(expression);
    return (context) => {
      const value = evaluate(context);
      return Array.isArray(value) ? value : this.fail(`expected nodes, not a ${typeof value}`, expression.at);
    };
  }

  private call({ name, args, at }: Of<'call'>): Evaluator {
    const { least, most, compile } = FUNCTIONS.get(name) ?? this.fail(`unknown function "${name}()"`, at);
    if (args.length < least || args.length > most) this.fail(`${name}() can't take ${args.length} arguments`, at);
    const argument = (index: number): Expression => args[index] ?? { kind: 'path', start: 'context', steps: [], at };
    return compile({
      count: args.length,
      value: (index) => this.compile(argument(index)),
      nodes: (index) => this.nodes(argument(index)),
    });
  }

  private binary(expression: Of<'binary'>): Evaluator {
    const { operator } = expression;
    if (operator === '|') {
      const [left, right] = [this.nodes(expression.left), this.nodes(expression.right)];
      return (context) => inDocumentOrder(left(context).concat(right(context)));
    }
    const [left, right] = [this.compile(expression.left), this.compile(expression.right)];
    switch (operator) {
      case 'or':
        return (context) => toBoolean(left(context)) || toBoolean(right(context));
      case 'and':
        return (context) => toBoolean(left(context)) && toBoolean(right(context));
      case '+':
      case '-':
      case '*':
      case 'div':
      case 'mod':
        return (context) =>
          ARITHMETIC[operator](toNumber(context.tree, left(context)), toNumber(context.tree, right(context)));
      default:
        return (context) => compare(context.tree, operator, left(context), right(context));
    }
  }

  private path({ start, steps }: Of<'path'>): Evaluator {
    const origin: Evaluator<NodeRef[]> =
      typeof start === 'string'
        ? ({ tree, node }) => [start === 'root' ? rootOf(tree, node) : node]
        : this.nodes(start);
    const changes = steps.map((step) => this.step(step));
    return (context) => changes.reduce((nodes, change) => change(context, nodes), origin(context));
  }

  private step(step: Step): NodeSetChange {
    const [walk, passes, filter] = [WALKS[step.axis], compileTest(step), this.predicates(step.predicates)];
    return (context, nodes) => {
      const reached = nodes.flatMap((from) => {
        const found: NodeRef[] = [];
        walk(context.tree, from, (ref) => {
          if (passes(context.tree, ref)) found.push(ref);
        });
        return filter(context, found);
      });
      return inDocumentOrder(reached);
    };
  }

  private predicates(expressions: readonly Expression[]): NodeSetChange {
    const predicates = expressions.map((expression) => this.compile(expression));
    return ({ tree, variables }, nodes) =>
      predicates.reduce(
        (kept, predicate) =>
          kept.filter((node, index) => {
            const value = predicate({ tree, variables, node, position: index + 1, size: kept.length });
            return typeof value === 'number' ? value === index + 1 : toBoolean(value);
          }),
        nodes,
      );
  }
}

export const compileXPath: (query: string) => Evaluator = memoize(500, (query) =>
  new Compiler(query).compile(parseXPath(query)),
);
