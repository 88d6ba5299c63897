/** Turns a parsed expression into closures over one tree. Each method gives the value converted to one type. */
import { rootOf } from '../tree/ancestors.js';
import { NONE } from '../tree/layout.js';
import { nodeOfRef, type NodeRef } from '../tree/node-ref.js';
import type { Tree } from '../tree/tree.js';
import { bindCount, bindFirst, bindNodeSet, bindSome, unite } from './node-sets.js';
import { bindRelation } from './relations.js';
import { type Arithmetic, type Expression, Uses, type ValueType } from './syntax.js';
import { textReader } from './text-checks.js';
import { queryError } from './tokens.js';
import {
  ALWAYS,
  type Evaluator,
  mapped,
  type NodeCheck,
  type NodeSet,
  type Scalar,
  toNumber,
  toText,
} from './values.js';

const OPERATIONS: Readonly<Record<Arithmetic, (left: number, right: number) => number>> = {
  '+': (left, right) => left + right,
  '-': (left, right) => left - right,
  '*': (left, right) => left * right,
  div: (left, right) => left / right,
  mod: (left, right) => left % right,
};

export class ExpressionBinder {
  /** How many nodes the query's steps have listed, over all its runs. */
  listed: number = 0;

  constructor(
    readonly tree: Tree,
    private readonly query: string,
    /** It has every variable that the query uses. */
    private readonly variables: ReadonlyMap<string, Scalar>,
  ) {}

  fail(problem: string, at: number): never {
    throw queryError(this.query, problem, at);
  }

  /** The value of a literal or a variable. */
  constantOf(expression: Expression): Scalar | undefined {
    if (expression.kind === 'literal') return expression.value;
    return expression.kind === 'variable' ? this.variables.get(expression.name) : undefined;
  }

  typeOf(expression: Expression): ValueType {
    if (expression.type !== 'variable') return expression.type;
    const value = this.constantOf(expression);
    return typeof value === 'number' ? 'number' : typeof value === 'boolean' ? 'boolean' : 'string';
  }

  nodes(expression: Expression): Evaluator<NodeSet> {
    return this.hoist(expression, this.bindNodes(expression));
  }

  first(expression: Expression): Evaluator<NodeRef> {
    return this.hoist(expression, bindFirst(this, expression));
  }

  count(expression: Expression): Evaluator<number> {
    return bindCount(this, expression);
  }

  some(expression: Expression, check: NodeCheck): Evaluator<boolean> {
    return this.hoist(expression, bindSome(this, expression, check));
  }

  string(expression: Expression): Evaluator<string> {
    return this.convert(expression, 'string', toText);
  }

  number(expression: Expression): Evaluator<number> {
    return this.convert(expression, 'number', toNumber);
  }

  boolean(expression: Expression): Evaluator<boolean> {
    return expression.type === 'nodes' ? this.some(expression, ALWAYS) : this.convert(expression, 'boolean', Boolean);
  }

  /** A predicate that isn't positional, and so reads no argument but the node. */
  check(predicate: Expression): NodeCheck {
    const test = this.boolean(predicate);
    return (node) => test(node, 1, 1);
  }

  private convert<Result>(expression: Expression, type: ValueType, to: (value: Scalar) => Result): Evaluator<Result> {
    const constant = this.constantOf(expression);
    if (constant !== undefined) {
      const value = to(constant);
      return () => value;
    }
    const scalar = this.bindScalar(expression);
    const needsNoChange = (expression.type === 'nodes' ? 'string' : expression.type) === type;
    return this.hoist(expression, needsNoChange ? (scalar as Evaluator<Result>) : mapped(scalar, to));
  }

  /** What doesn't depend on the context, such as `//h1` in a predicate, is worked out once. */
  private hoist<Result>(expression: Expression, evaluate: Evaluator<Result>): Evaluator<Result> {
    if (expression.uses !== Uses.Nothing) return evaluate;
    let knownRoot = NONE;
    let known: Result;
    return (node) => {
      const root = rootOf(this.tree, nodeOfRef(node));
      if (root !== knownRoot) [known, knownRoot] = [evaluate(root, 1, 1), root];
      return known;
    };
  }

  private bindNodes(expression: Expression): Evaluator<NodeSet> {
    if (expression.kind === 'path' || expression.kind === 'filter') return bindNodeSet(this, expression);
    if (expression.kind === 'union') {
      const parts = expression.operands.map((operand) => this.nodes(operand));
      return (node, position, size) => unite(parts.map((part) => part(node, position, size)));
    }
    if (expression.kind === 'call' && expression.callee.returns === 'nodes') {
      return expression.callee.bind(this, expression.args);
    }
    return this.fail('expected nodes', expression.at);
  }

  /** The value in its own type. That of nodes is the string-value of the first. */
  private bindScalar(expression: Expression): Evaluator<Scalar> {
    if (expression.kind === 'call' && expression.callee.returns !== 'nodes') {
      return expression.callee.bind(this, expression.args);
    }
    switch (expression.kind) {
      case 'negation':
        return mapped(this.number(expression.operand), (value) => -value);
      case 'or':
      case 'and': {
        const operands = expression.operands.map((operand) => this.boolean(operand));
        const decisive = expression.kind === 'or';
        return (node, position, size) => {
          for (const operand of operands) if (operand(node, position, size) === decisive) return decisive;
          return !decisive;
        };
      }
      case 'relation':
        return bindRelation(this, expression);
      case 'arithmetic': {
        const [left, right] = [this.number(expression.left), this.number(expression.right)];
        const operate = OPERATIONS[expression.operator];
        return (node, position, size) => operate(left(node, position, size), right(node, position, size));
      }
      default:
        return mapped(this.first(expression), textReader(this.tree));
    }
  }
}
