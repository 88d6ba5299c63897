/** A query cut into steps, each of which is a query too. So the engines themselves tell where matching stops. */

export type Language = 'css' | 'xpath';

export type Test =
  | { readonly kind: 'tag' | 'class' | 'id' | 'attribute-value-of'; readonly name: string }
  | { readonly kind: 'attribute'; readonly name: string; readonly value?: string }
  | { readonly kind: 'contains'; readonly value: string }
  | { readonly kind: 'position'; readonly position: number }
  | { readonly kind: 'text-of' | 'other' };

export interface QueryStep {
  /** The query up to this step. */
  readonly before: string;
  /** How the step leaves the one before it: a combinator, a slash with any axis, or nothing if it only narrows. */
  readonly lead: string;
  readonly text: string;
  /** The rest of the path. */
  readonly after: string;
  readonly test: Test;
}

/** One selector of a list, or one path of an expression. */
export type QueryPath = readonly QueryStep[];

export function queryUpTo({ before, lead, text }: QueryStep): string {
  return before + lead + text;
}

/** The steps that lie at these offsets of a path's text. */
export function pathOf(query: string, cuts: readonly Cut[]): QueryPath {
  const [start, end] = [cuts[0].leadAt, cuts[cuts.length - 1].end];
  return cuts.map((cut) => ({
    before: query.slice(start, cut.leadAt),
    lead: query.slice(cut.leadAt, cut.textAt),
    text: query.slice(cut.textAt, cut.end),
    after: query.slice(cut.end, end),
    test: cut.test,
  }));
}

export interface Cut {
  readonly leadAt: number;
  readonly textAt: number;
  readonly end: number;
  readonly test: Test;
}
