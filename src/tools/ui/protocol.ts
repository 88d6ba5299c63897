/** What the browser may ask: `GET /api/<question>?<parameters>`, which is answered in JSON Lines. */
import type * as views from '../inspect/views.js';

export interface Answers {
  /** Loads a run's spider, so that the next question need not wait for that. */
  readonly prepare: null;
  readonly runs: views.RunList;
  readonly run: views.RunOverview;
  readonly items: views.ItemListing;
  readonly item: views.ShownItem;
  readonly origins: readonly views.FieldOrigin[];
  readonly changes: views.ChangesView;
  readonly requests: views.Listing<views.RequestRow>;
  readonly callbacks: views.CallbackCount[];
  readonly page: views.PageView;
  readonly source: views.SourceView;
  readonly matches: views.QueryMatches;
  readonly coverage: views.QueryCoverage;
  readonly suggestions: views.ElementChoices;
  /** `null` if the run has no baseline. */
  readonly repair: views.RepairView | null;
}

export type Question = keyof Answers;

/** Any number of partial answers, and then the whole one or an error. A transient error is worth asking again. */
export type AnswerLine<Value = unknown> =
  | { readonly kind: 'partial' | 'whole'; readonly value: Value }
  | { readonly kind: 'error'; readonly message: string; readonly isTransient?: boolean };
