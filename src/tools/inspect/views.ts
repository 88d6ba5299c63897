/**
 * What the inspector shows, as plain data with its secrets masked. The browser's code is checked against these types, so
 * this file imports nothing.
 */

export type RunStatus = 'running' | 'good' | 'failed' | 'partial' | 'paused' | 'interrupted' | 'imported';

export interface RunRow {
  readonly id: number;
  readonly spider: string;
  /** For a reparse, the crawl whose pages it read. */
  readonly replays: number | null;
  readonly args: Readonly<Record<string, string>>;
  /** The same for runs of one spider with the same `-a` values. */
  readonly series: number;
  readonly status: RunStatus;
  readonly isBaseline: boolean;
  readonly isAccepted: boolean;
  readonly startedAt: number;
  readonly stoppedAt: number | null;
  readonly pages: number;
  readonly items: number;
  readonly errors: number;
  readonly queued: number;
  readonly fields: readonly { readonly name: string; readonly filled: number }[];
  /** Why it failed, even if it was then accepted. */
  readonly reasons: readonly string[];
}

export interface RunList {
  /** The name of the project's folder. */
  readonly project: string;
  /** The newest first. */
  readonly runs: readonly RunRow[];
}

export interface Incident {
  readonly what: string;
  readonly count: number;
  readonly examples: readonly string[];
}

export interface RunOverview extends RunRow {
  /** The figures beside pages, items and errors that are not 0. */
  readonly counts: readonly (readonly [label: string, amount: number])[];
  readonly incidents: readonly Incident[];
  /** The run to compare it with, unless the user chooses another. */
  readonly previous: number | null;
  readonly others: readonly Pick<RunRow, 'id' | 'status' | 'startedAt' | 'replays'>[];
}

/** A row's request, by its position in the run, and the row's index among those of the request. */
export type RowPlace = readonly [position: number, index: number];

export interface Listing<Row> {
  readonly rows: readonly (Row & { readonly place: RowPlace })[];
  /** How many rows come before these, and how many there are in all. Both are `null` until they are counted. */
  readonly offset: number | null;
  readonly total: number | null;
  /** The share of the run that has been read. */
  readonly progress: number;
}

/** A value as text, cut short if need be. */
export interface ShownValue {
  readonly text: string;
  readonly kind: 'text' | 'number' | 'json' | 'empty';
}

export interface ItemListing extends Listing<{ readonly cells: readonly (ShownValue | null)[] }> {
  readonly columns: readonly string[];
  /** How many fields have no column. */
  readonly hiddenColumns: number;
}

export interface RequestRow {
  readonly url: string;
  readonly callback: string;
  readonly items: number;
  readonly outcome: 'page' | 'redirect' | 'failure';
  readonly problem: string | null;
}

export interface CallbackCount {
  readonly name: string;
  readonly pages: number;
  /** The position of its first page. */
  readonly first: number;
}

/** `id` is the node's in weir's tree, or -1 for one that only lays others out. `parent` is an index into the list. */
export type FrameNode = { readonly id: number; readonly parent: number } & (
  | { readonly text: string }
  | { readonly tag: string; readonly isSvg?: true; readonly attributes: readonly (readonly [string, string])[] }
);

export interface FrameContent {
  readonly format: 'html' | 'xml' | 'json' | 'text' | 'binary';
  /** The first is the root element. */
  readonly nodes: readonly FrameNode[];
  readonly isCut: boolean;
  /** How many style sheets the page links to. */
  readonly missingStyles: number;
}

export interface ShownItem {
  readonly fields: readonly (ShownValue & { readonly name: string })[];
  readonly hiddenFields: number;
}

export interface PageLink {
  readonly position: number;
  readonly url: string;
}

export interface PageCopy {
  readonly run: number;
  readonly position: number;
  readonly fetchedAt: number;
  readonly isSame: boolean;
}

export interface ResponseView {
  readonly status: number;
  readonly headers: readonly (readonly [name: string, value: string])[];
  readonly fetchedAt: number;
  readonly bytes: number;
  readonly isRendered: boolean;
  /** A binary body has none. */
  readonly encoding: readonly (readonly [label: string, value: string])[];
  readonly warnings: readonly string[];
  readonly frame: FrameContent;
}

export interface PageView extends RequestRow {
  readonly parent: PageLink | null;
  /** The positions of the nearest pages of the same callback. */
  readonly previous: number | null;
  readonly next: number | null;
  /** The same page in earlier crawls, the newest first. */
  readonly copies: readonly PageCopy[];
  /** Or why there is none. */
  readonly response: ResponseView | string;
}

export interface SourceView {
  readonly text: string;
  readonly isCut: boolean;
  readonly isMasked: boolean;
}

export type QueryLanguage = 'css' | 'xpath';

export interface QueryMatches {
  readonly language: QueryLanguage;
  readonly count: number;
  /** The elements that are or hold the first results. */
  readonly nodes: readonly number[];
  readonly results: readonly { readonly node: number | null; readonly text: string }[];
  /** Why there are none. */
  readonly hints: readonly { readonly message: string; readonly fix?: string }[];
}

export interface QueryCoverage {
  readonly pages: number;
  /** The pages on which the first result has text, and those on which it has none. */
  readonly withValue: number;
  readonly blank: number;
  readonly withSeveral: number;
  /** Pages that the cache lacks. They are not among `pages`. */
  readonly lost: number;
  readonly distinctValues: number;
  readonly values: readonly { readonly value: string; readonly pages: number }[];
  readonly failures: readonly PageLink[];
  readonly progress: number;
}

export interface ElementChoices {
  /** From the root to the element. */
  readonly path: readonly { readonly node: number; readonly label: string }[];
  readonly sampledPages: number;
  readonly suggestions: readonly {
    readonly query: string;
    readonly value: string;
    readonly matches: number;
    readonly isBrittle: boolean;
    /** Among the sampled pages. */
    readonly pagesMatched: number;
  }[];
}

export interface OriginQuery {
  /** The calls that lead to the value, from the page inwards. */
  readonly chain: readonly { readonly method: string; readonly query: string }[];
  readonly source: { readonly file: string; readonly line: number; readonly code: string } | null;
  readonly nodes: readonly number[];
}

export interface FieldOrigin {
  readonly name: string;
  /** `proven`: the field changes when the query's results do. `likely`: only its value or its line points there. */
  readonly evidence: 'proven' | 'likely' | 'data' | 'none';
  readonly queries: readonly OriginQuery[];
  /** The elements of all those queries. */
  readonly nodes: readonly number[];
  /** What today's code gives, if that is not what the run stored. */
  readonly today: ShownValue | null;
}

export interface ChangeRow {
  readonly kind: 'added' | 'gone' | 'unfetched' | 'changed';
  /** Where the item is. */
  readonly run: number;
  readonly position: number;
  readonly index: number;
  readonly label: string;
  readonly field: string | null;
  readonly before: ShownValue | null;
  readonly after: ShownValue | null;
  readonly note: string;
}

export interface ChangesView {
  readonly added: number;
  readonly gone: number;
  readonly changed: number;
  readonly unchanged: number;
  readonly unfetched: number;
  readonly codeChanged: boolean;
  readonly key: string | null;
  readonly fields: readonly {
    readonly name: string;
    /** Shares of each run's items. */
    readonly fillBefore: number;
    readonly fillAfter: number;
    readonly changed: number;
    readonly nowEmpty: number;
    readonly newlyFilled: number;
  }[];
  /** The first of each kind and of each field. */
  readonly rows: readonly ChangeRow[];
}

export interface RepairProposal {
  readonly callback: string;
  readonly fields: readonly string[];
  /** The file and the line. */
  readonly place: string;
  readonly language: QueryLanguage;
  readonly query: string;
  readonly replacement: string | null;
  readonly status: string;
  readonly notes: readonly string[];
  /** The positions of a page on which it worked, in the baseline, and of the same page now. */
  readonly example: { readonly before: number; readonly after: number | null } | null;
}

export interface RepairView {
  readonly crawl: number;
  /** The run that has the new pages: the crawl, or a reparse of it. */
  readonly run: number;
  readonly baseline: number;
  readonly isComplete: boolean;
  readonly notes: readonly string[];
  readonly proposals: readonly RepairProposal[];
  readonly diff: string;
  readonly fields: readonly {
    readonly name: string;
    readonly agree: number;
    readonly compared: number;
    readonly unit: string;
    readonly samples: readonly { readonly url: string; readonly before: ShownValue; readonly after: ShownValue }[];
  }[];
}
