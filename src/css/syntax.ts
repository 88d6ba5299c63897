/** A parsed selector. */

export type Combinator = ' ' | '>' | '+' | '~';
export type AttributeOperator = '=' | '~=' | '|=' | '^=' | '$=' | '*=';

export interface AttributeSelector {
  readonly kind: 'attribute';
  readonly name: string;
  readonly anyNamespace: boolean;
  readonly comparison: { readonly operator: AttributeOperator; readonly value: string; readonly flag: string } | null;
}

export interface NthSelector {
  readonly kind: 'nth';
  readonly step: number;
  readonly offset: number;
  readonly fromEnd: boolean;
  /** Which siblings are counted. */
  readonly among: 'all' | 'type' | readonly ComplexSelector[];
}

export type SimpleSelector =
  | { readonly kind: 'type' | 'id' | 'class' | 'state' | 'contains'; readonly name: string }
  | { readonly kind: 'is' | 'not' | 'has'; readonly selectors: readonly ComplexSelector[] }
  | AttributeSelector
  | NthSelector;

/** A compound selector, and the combinator before it. On a selector's first compound, that is a leading combinator. */
export interface Compound {
  readonly combinator: Combinator | null;
  readonly parts: readonly SimpleSelector[];
}

export type ComplexSelector = readonly Compound[];

/** What a query takes from each element that it matches. */
export type Target = { readonly kind: 'element' | 'text' } | { readonly kind: 'attribute'; readonly name: string };

export interface TargetedSelector {
  readonly selector: ComplexSelector;
  readonly target: Target;
}
