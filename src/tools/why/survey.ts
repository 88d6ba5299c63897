import type { Page } from '../../document/page/page.js';
import { hintsFor, trace, type Trace } from './explain.js';
import { type Language, queryUpTo } from './steps.js';
import type { QueryHint } from './stop.js';

/** Causes take far longer to find than matches, and repeat from page to page. */
export const PAGES_EXAMINED = 200;

export interface StepReport {
  /** The query up to and with this step. */
  readonly query: string;
  readonly step: string;
  matches: number;
  /** The pages on which it finds something. */
  pages: number;
  /** The pages on which it is the first step to find nothing. */
  readonly stopsOn: string[];
  /** How many of those each callback got. */
  readonly callbacks: Record<string, number>;
  /** Of the first `PAGES_EXAMINED` of those, the commonest first. */
  readonly hints: (QueryHint & { pages: number })[];
}

export interface WhyReport {
  readonly query: string;
  readonly language: Language;
  pages: number;
  pagesMatched: number;
  matches: number;
  /** The first result of the first page that has one. */
  sample: string | null;
  /** Pages whose first result, which is what `get()` gives, is only white space. */
  readonly blankOn: string[];
  /** The steps of each selector in a list, or of each path in an expression. */
  readonly paths: StepReport[][];
}

/** Gathers what a query does on one page after another. */
export class QuerySurvey {
  readonly report: WhyReport;

  constructor(language: Language, query: string) {
    this.report = { query, language, pages: 0, pagesMatched: 0, matches: 0, sample: null, blankOn: [], paths: [] };
  }

  add(page: Page, name: string, callbacks: readonly string[] = []): void {
    const { report } = this;
    const results = page[report.language](report.query);
    const traces = trace(page, report.language, report.query);
    report.pages++;
    traces.forEach((each, index) => this.addTrace(each, index, name, callbacks));
    // A scalar such as string(//h1) has a value even when its paths find nothing.
    if (results.length === 0 || (traces.length > 0 && traces.every(({ stop }) => stop !== undefined))) return;
    const first = results.get() ?? '';
    report.pagesMatched++;
    report.matches += results.length;
    report.sample ??= first;
    if (first.trim() === '') report.blankOn.push(name);
  }

  private addTrace({ path, counts, stop }: Trace, index: number, name: string, callbacks: readonly string[]): void {
    const steps = (this.report.paths[index] ??= []);
    path.forEach((step, at) => {
      const query = queryUpTo(step);
      const blank = { matches: 0, pages: 0, stopsOn: [], callbacks: {}, hints: [] };
      steps[at] ??= { query, step: (step.lead + step.text).trim(), ...blank };
      steps[at].matches += counts[at] ?? 0;
      if (counts[at] > 0) steps[at].pages++;
    });
    if (stop === undefined) return;
    const step = steps[stop.index];
    for (const callback of callbacks) step.callbacks[callback] = (step.callbacks[callback] ?? 0) + 1;
    if (step.stopsOn.push(name) > PAGES_EXAMINED) return;
    for (const hint of hintsFor(stop)) {
      const known = step.hints.find(({ message, fix }) => message === hint.message && fix === hint.fix);
      if (known === undefined) step.hints.push({ ...hint, pages: 1 });
      else known.pages++;
    }
    step.hints.sort((a, b) => b.pages - a.pages);
  }
}
