/** A parsed XPath 1.0 expression. It holds nothing of any page, so it can be cached. */
import type { XPathFunction } from './functions.js';

// prettier-ignore
export const AXES = [
  'ancestor', 'ancestor-or-self', 'attribute', 'child', 'descendant', 'descendant-or-self', 'following',
  'following-sibling', 'namespace', 'parent', 'preceding', 'preceding-sibling', 'self',
] as const;

export type Axis = (typeof AXES)[number];

export type NodeTest =
  | { readonly kind: 'node' | 'text' | 'comment' | '*' }
  | { readonly kind: 'processing-instruction'; readonly target: string | null }
  /** The name is as written, with any prefix, and may end in `:*`. */
  | { readonly kind: 'name'; readonly name: string; readonly at: number };

export interface Step {
  readonly axis: Axis;
  readonly test: NodeTest;
  readonly predicates: readonly Expression[];
  /** On a reverse axis: positions count in document order, as they do in `(preceding::h2)[last()]`. */
  readonly countsForward?: boolean;
}

export type Relation = '=' | '!=' | '<' | '<=' | '>' | '>=';
export type Arithmetic = '+' | '-' | '*' | 'div' | 'mod';
export type ValueType = 'nodes' | 'string' | 'number' | 'boolean';

/** The parts of the context that a value depends on, as bits. All may depend on the root of the context's tree. */
export const enum Uses {
  Nothing = 0,
  Node = 1,
  Position = 2,
  Size = 4,
}

/** Where a path starts. `interior` is the context node, or its content if it is a template. */
export type Origin = Expression | 'root' | 'context' | 'interior';

export type ExpressionForm =
  | { readonly kind: 'literal'; readonly value: string | number }
  | { readonly kind: 'variable'; readonly name: string }
  | {
      readonly kind: 'call';
      readonly name: string;
      readonly callee: XPathFunction;
      readonly args: readonly Expression[];
    }
  | { readonly kind: 'negation'; readonly operand: Expression }
  | { readonly kind: 'or' | 'and' | 'union'; readonly operands: readonly Expression[] }
  | { readonly kind: 'relation'; readonly operator: Relation; readonly left: Expression; readonly right: Expression }
  | {
      readonly kind: 'arithmetic';
      readonly operator: Arithmetic;
      readonly left: Expression;
      readonly right: Expression;
    }
  | { readonly kind: 'filter'; readonly source: Expression; readonly predicates: readonly Expression[] }
  | { readonly kind: 'path'; readonly origin: Origin; readonly steps: readonly Step[] };

export interface Traits {
  /** A variable's type is known only once it has a value. It is never a node-set. */
  readonly type: ValueType | 'variable';
  readonly uses: number;
  /** How deep evaluating it recurses. */
  readonly depth: number;
}

/** `at` is an offset in the query, for errors. */
export type Expression = ExpressionForm & Traits & { readonly at: number };

export type Of<Kind> = Extract<Expression, { kind: Kind }>;
