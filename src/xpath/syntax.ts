/** A parsed XPath 1.0 expression. `at` is an offset in the query, for errors. */

// prettier-ignore
export const AXES = [
  'ancestor', 'ancestor-or-self', 'attribute', 'child', 'descendant', 'descendant-or-self', 'following',
  'following-sibling', 'namespace', 'parent', 'preceding', 'preceding-sibling', 'self',
] as const;

export type Axis = (typeof AXES)[number];

export type NodeTest =
  | { readonly kind: 'node' | 'text' | 'comment' | 'processing-instruction' | '*' }
  | { readonly kind: 'name'; readonly name: string };

export interface Step {
  readonly axis: Axis;
  readonly test: NodeTest;
  readonly predicates: readonly Expression[];
}

export type Operator = 'or' | 'and' | '=' | '!=' | '<' | '<=' | '>' | '>=' | '+' | '-' | '*' | 'div' | 'mod' | '|';

export type Expression = { readonly at: number } & (
  | { readonly kind: 'literal'; readonly value: string | number }
  | { readonly kind: 'variable'; readonly name: string }
  | { readonly kind: 'call'; readonly name: string; readonly args: readonly Expression[] }
  | { readonly kind: 'negation'; readonly operand: Expression }
  | { readonly kind: 'binary'; readonly operator: Operator; readonly left: Expression; readonly right: Expression }
  | { readonly kind: 'filter'; readonly source: Expression; readonly predicates: readonly Expression[] }
  | { readonly kind: 'path'; readonly start: Expression | 'root' | 'context'; readonly steps: readonly Step[] }
);
