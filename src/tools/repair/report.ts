/** What a repair found and proved, as plain data. */
import { relative } from 'node:path';
import type { SpiderContext } from './context.js';
import type { PageSample } from './history/sample.js';
import type { TrialComparison } from './proof/comparison.js';
import type { EditPlan, Obstacle, RepairCase } from './proof/plan.js';
import { hasGaps, isEmptied } from './proof/verdict.js';
import type { QueryMethod, SourcePosition } from './recording/query.js';
import type { RunPage } from './recording/run-pages.js';
import type { Finding, Refusal } from './search/evidence.js';

const SHOWN_VALUES = 5;

export interface BrokenQuery {
  readonly callback: string;
  readonly method: QueryMethod;
  readonly query: string;
  /** That of its literal, or else of its call. The file is relative to the project. */
  readonly position: SourcePosition | null;
  /** It now finds nothing, something else, or nothing on some of the pages that still have its values. */
  readonly problem: NonNullable<Finding['problem']>;
  /** Of the old pages that were examined, those on which it found something. */
  readonly pages: number;
  /** The fields that it feeds. */
  readonly fields: readonly string[];
  readonly status: 'proven' | Refusal['status'] | Obstacle['status'];
  /** The proven query. */
  readonly replacement: string | null;
  /** Why there is none. */
  readonly reason: string | null;
  /** A query that is not proven, or the expression for a value in embedded data. */
  readonly suggestion: string | null;
  /** What the replacement or the suggestion rests on, if that is less than the old values on the same URLs. */
  readonly weakerEvidence: string | null;
  /** The positions, in their runs, of an old page on which it worked and of the same page now. */
  readonly example: { readonly url: string; readonly before: number; readonly after: number | null } | null;
}

export interface FieldProof {
  readonly callback: string;
  readonly name: string;
  /** Items that both runs have, or pages for links and their data. Those that are empty on both sides don't count. */
  readonly compared: number;
  readonly unit: 'page' | 'item';
  readonly agree: number;
  readonly nowEmpty: number;
  readonly newlyFilled: number;
  /** In how many of the new items it is filled, whether or not the baseline has them. */
  readonly filled: number;
  /** The baseline had it in most items, and now next to none has. */
  readonly isEmptied: boolean;
  /** The baseline had it in every item, and now a quarter or more lack it. */
  readonly hasGaps: boolean;
  /** Some that disagree. A field with one value has a list of one. */
  readonly samples: { readonly url: string; readonly before: unknown[]; readonly after: unknown[] }[];
}

export interface RepairReport {
  readonly spider: string;
  readonly crawl: number;
  /** The run that has the new pages: the crawl, or a reparse of it. */
  readonly run: number;
  readonly baseline: number;
  readonly args: Readonly<Record<string, string>>;
  readonly isCrawlFinished: boolean;
  readonly pages: { readonly before: number; readonly after: number; readonly paired: number };
  readonly queries: BrokenQuery[];
  /** The proven repairs, as a unified diff. */
  readonly diff: string;
  /** With the proven repairs made. */
  readonly fields: FieldProof[];
  /** The callbacks that still throw on most pages. */
  readonly errors: { readonly callback: string; readonly pages: number; readonly message: string }[];
  /** What mended links lead to, and the crawl doesn't have. */
  readonly missing: { readonly pages: number; readonly samples: string[] };
  /** The callbacks that got pages in the baseline, and none in the crawl. */
  readonly unchecked: string[];
  /** With the diff applied, nothing is left broken. */
  readonly isComplete: boolean;
  /** The files that were changed. */
  readonly written: string[];
}

export function describeCase(
  each: RepairCase,
  plan: EditPlan,
  sample: PageSample,
  { root }: SpiderContext,
): BrokenQuery {
  const { query, finding, fix, obstacle, fields } = each;
  const position = plan.listLiterals(query).at(0) ?? query.position;
  const hindrance = obstacle ?? finding.refusal;
  const examples = finding.evidence.examples.filter(({ call }) => call.found.length > 0);
  const { page } = (examples.find(({ after }) => after !== undefined) ?? examples[0]).before;
  const old: RunPage | undefined = [...sample.old.values()].find((trial) => trial.page === page)?.stored;
  const byContent =
    old !== undefined && sample.paired.byContent.has(old)
      ? 'pages that were matched by their content, since their URLs have changed'
      : null;
  return {
    callback: query.callback,
    method: query.method,
    query: query.text,
    position: position === undefined ? null : { file: relative(root, position.file), line: position.line },
    problem: finding.problem ?? 'nothing',
    pages: new Set(examples.map(({ before }) => before.page)).size,
    fields,
    status: hindrance?.status ?? 'proven',
    replacement: hindrance === undefined ? plan.listNewTexts(query)[0] : null,
    reason: hindrance?.reason ?? null,
    suggestion: hindrance === undefined ? null : (finding.refusal?.suggestion ?? finding.fix?.texts[0] ?? null),
    weakerEvidence: fix === undefined ? null : (fix.weakerBasis ?? byContent),
    example:
      old === undefined
        ? null
        : { url: old.url, before: old.position, after: sample.paired.pairs.get(old)?.position ?? null },
  };
}

export function describeFields(old: TrialComparison, trial: TrialComparison): FieldProof[] {
  const read = (values: readonly string[], others: readonly string[]): unknown[] =>
    values
      .filter((value) => values.length === 1 || !others.includes(value))
      .slice(0, SHOWN_VALUES)
      .map((json): unknown => JSON.parse(json));
  return [...trial.callbacks].flatMap(([callback, now]) => {
    const was = old.of(callback);
    return [...new Set([...was.fields.keys(), ...now.fields.keys()])].map((name): FieldProof => {
      const { compared, agree, nowEmpty, newlyFilled, filled, differences } = now.field(name);
      const unit = name.includes('()') || now.items <= now.pages ? 'page' : 'item';
      const samples = differences.map(({ url, before, after }) => ({
        url,
        before: read(before, after),
        after: read(after, before),
      }));
      return {
        callback,
        name,
        compared,
        unit,
        agree,
        nowEmpty,
        newlyFilled,
        filled,
        isEmptied: isEmptied(was, now, name),
        hasGaps: hasGaps(was, now, name),
        samples,
      };
    });
  });
}
