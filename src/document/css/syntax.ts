/** A parsed selector. It holds nothing of any page, so it can be cached. */
import type { ValueTest } from '../tree/value-test.js';

export type Combinator = ' ' | '>' | '+' | '~';

/** A name, and what stands before its `|`: a prefix, `*`, nothing at all, or `null` if there is no bar. */
export interface QualifiedName {
  readonly prefix: string | null;
  /** `null` for the universal selector. */
  readonly name: string | null;
}

/** A comparison in its usual form, and in the form that quirks mode or an HTML element asks for. */
export interface ValueTests {
  readonly usual: ValueTest;
  readonly special: ValueTest;
}

export interface AttributeSelector extends QualifiedName {
  readonly kind: 'attribute';
  readonly name: string;
  readonly tests: ValueTests | null;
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
  | { readonly kind: 'scope' | 'never' }
  | { readonly kind: 'id' | 'class'; readonly tests: ValueTests }
  | { readonly kind: 'state' | 'contains' | 'dir'; readonly value: string }
  | { readonly kind: 'lang'; readonly ranges: readonly string[] }
  | { readonly kind: 'is' | 'not' | 'has'; readonly selectors: readonly ComplexSelector[] }
  | AttributeSelector
  | NthSelector;

export interface Compound {
  /** The combinator before it. On a selector's first compound, that is a leading combinator or else `null`. */
  readonly combinator: Combinator | null;
  readonly type: QualifiedName;
  /** The cheapest first. */
  readonly parts: readonly SimpleSelector[];
}

export type ComplexSelector = readonly Compound[];

/** What a query takes from each element that it matches. */
export type Target = { readonly kind: 'element' | 'text' } | { readonly kind: 'attribute'; readonly name: string };

/** One of the comma-separated parts of a query. Offsets are for errors. */
export interface Branch {
  readonly selector: ComplexSelector;
  readonly target: Target;
  /** How many times `:scope` occurs in it. */
  readonly scopeCount: number;
  readonly at: number;
  readonly targetAt: number;
}
