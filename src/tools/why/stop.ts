import type { Page } from '../../document/page/page.js';
import type { Queryable, Selection } from '../../document/page/selection.js';
import { QueryError } from '../../util/errors.js';
import { type Language, type QueryPath, type QueryStep, queryUpTo } from './steps.js';

/** Its words hold no count or position, so that equal hints of many pages can be counted as one. */
export interface QueryHint {
  readonly message: string;
  /** The path with this one fault mended. It is given only if it finds something on the page. */
  readonly fix?: string;
}

/** What takes the place of a step. */
export type StepChange = Partial<Pick<QueryStep, 'before' | 'lead' | 'text'>>;

/** The first step of a path that finds nothing on a page. */
export class FailingStep {
  readonly step: QueryStep;
  readonly previous: QueryStep | undefined;
  readonly isCss: boolean;

  constructor(
    readonly page: Page,
    readonly language: Language,
    readonly path: QueryPath,
    readonly index: number,
  ) {
    this.step = path[index];
    this.previous = path[index - 1];
    this.isCss = language === 'css';
  }

  /** Whether the step goes on to other nodes, where the rest only narrow what was found. */
  get moves(): boolean {
    return this.step.lead.trim() !== '' || (this.isCss && this.step.lead !== '') || this.previous === undefined;
  }

  /** The elements that the step was tried on. */
  get candidates(): Selection[] {
    const { before, lead, test } = this.step;
    if (!this.isCss && (test.kind === 'attribute-value-of' || test.kind === 'text-of'))
      return this.find(lead.includes('//') ? `${before}//*` : before);
    return this.find(this.moves ? `${before}${lead}*` : before);
  }

  /** The last element that the query names so far, as a query that looks anywhere. */
  get alone(): string {
    const first = this.path.findLastIndex(({ lead }, index) => index <= this.index && lead !== '');
    const texts = this.path.slice(Math.max(first, 0), this.index + 1).map(({ text }) => text);
    return (this.isCss ? '' : '//') + texts.join('');
  }

  /** A query that a guess made invalid finds nothing. */
  find(query: string, scope: Queryable = this.page): Selection[] {
    try {
      return [...scope[this.language](query)];
    } catch (error) {
      if (error instanceof QueryError) return [];
      throw error;
    }
  }

  /** The hint, if the change gets matching past this step. */
  mendedBy(change: StepChange, message: string): QueryHint[] {
    const mended = queryUpTo({ ...this.step, ...change });
    if (this.find(mended).length === 0) return [];
    const fix = mended + this.step.after;
    return [this.find(fix).length === 0 ? { message } : { message, fix }];
  }
}
