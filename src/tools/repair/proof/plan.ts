/** Turns fixes into edits of literals. A literal that several queries share must suit them all. */
import { digestOf } from '../../../crawler/model/fingerprint.js';
import { nameQuery, type SpiderQuery } from '../recording/query.js';
import type { Finding, QueryFix } from '../search/evidence.js';
import { ResultReader } from '../search/reader.js';
import { escapeLiteral, fitQuotes, type QueryLiteral } from '../source/literals.js';
import type { SourceEdit } from '../source/spider-files.js';

export interface Obstacle {
  readonly status: 'dynamic' | 'shared' | 'unproven';
  readonly reason: string;
}

/** A broken query, on its way to a repair. */
export interface RepairCase {
  readonly query: SpiderQuery;
  readonly finding: Finding;
  readonly fields: readonly string[];
  /** It changes as notations are tried. */
  fix: QueryFix | undefined;
  obstacle?: Obstacle;
}

const DYNAMIC: Obstacle = {
  status: 'dynamic',
  reason: 'It is built at run time, or is no selector, so there is no literal to edit.',
};

export class EditPlan {
  /** The new text of each literal. */
  private texts: Map<QueryLiteral, string> = new Map();

  constructor(
    readonly cases: readonly RepairCase[],
    private readonly findings: ReadonlyMap<SpiderQuery, Finding>,
    private readonly uses: ReadonlyMap<QueryLiteral, ReadonlySet<SpiderQuery>>,
  ) {
    for (const each of cases)
      if (each.fix !== undefined && this.listLiterals(each.query).length === 0) each.obstacle = DYNAMIC;
    this.update();
  }

  get active(): RepairCase[] {
    return this.cases.filter(({ fix, obstacle }) => fix !== undefined && obstacle === undefined);
  }

  listLiterals(query: SpiderQuery): QueryLiteral[] {
    return [...this.uses].filter(([, queries]) => queries.has(query)).map(([literal]) => literal);
  }

  listNewTexts(query: SpiderQuery): string[] {
    return [...new Set(this.listLiterals(query).flatMap((literal) => this.texts.get(literal) ?? []))];
  }

  listEdits(without?: RepairCase): SourceEdit[] {
    const skipped = without === undefined ? [] : this.listLiterals(without.query);
    return [...this.texts]
      .filter(([literal]) => !skipped.includes(literal))
      .map(([literal, text]) => ({
        file: literal.file,
        start: literal.start,
        end: literal.end,
        text: escapeLiteral(text, literal),
      }));
  }

  listEditsOf({ query }: RepairCase): SourceEdit[] {
    const literals = this.listLiterals(query);
    return this.listEdits().filter(({ file, start }) =>
      literals.some((own) => own.file === file && own.start === start),
    );
  }

  /** By the digest of each key that the edits give a query, its text on the old pages. */
  listOriginals(queries: readonly SpiderQuery[]): Record<string, string> {
    const listKeys = (query: SpiderQuery): string[] => {
      const texts = this.listNewTexts(query);
      const ids = (texts.length === 0 ? [query.text] : texts).map((text) =>
        nameQuery(query.method, text, query.id.slice(query.id.lastIndexOf('\0') + 1)),
      );
      return (query.parent === undefined ? [query.callback] : listKeys(query.parent)).flatMap((parent) =>
        ids.map((id) => `${parent}\n${id}`),
      );
    };
    const changed = queries.filter((query) => query.substitute !== undefined || this.listNewTexts(query).length > 0);
    return Object.fromEntries(
      changed.flatMap((query) => listKeys(query).map((key) => [digestOf(key), query.substitute ?? query.text])),
    );
  }

  /** To be called once a case has changed. */
  update(): void {
    for (let before = -1; before !== this.active.length;) {
      before = this.active.length;
      this.texts = new Map();
      for (const each of this.active) {
        const outer = this.cases.find(
          ({ query, obstacle }) => obstacle !== undefined && query.descendants.includes(each.query),
        );
        if (outer !== undefined)
          each.obstacle = {
            status: 'unproven',
            reason: `It runs on the results of ${outer.query.text || `${outer.query.method}()`}, which must be mended first.`,
          };
      }
      for (const [literal, queries] of this.uses) this.chooseText(literal, [...queries]);
    }
  }

  private chooseText(literal: QueryLiteral, queries: readonly SpiderQuery[]): void {
    const cases = this.active.filter(({ query }) => queries.includes(query));
    if (cases.length === 0) return;
    const reader = new ResultReader(cases[0].query);
    const own = cases.flatMap(({ fix }) => fix?.texts ?? []);
    const firsts = [...new Set(cases.map(({ fix }) => reader.unwrap(fix?.texts[0] ?? '')))];
    const lists = [firsts, [reader.current, ...firsts]].map((paths) => reader.wrap(reader.join(paths)));
    const hasFailed = this.cases.some(
      ({ query, obstacle }) => obstacle?.status === 'unproven' && queries.includes(query),
    );
    const suits = (text: string): boolean =>
      queries.length === 1 || (!hasFailed && queries.every((query) => this.findings.get(query)?.accepts(text) ?? true));
    const text = [...own, ...lists].find(suits);
    if (text !== undefined) this.texts.set(literal, fitQuotes(text, literal));
    const callbacks = [...new Set(queries.map(({ callback }) => `${callback}()`))].join(' and ');
    const reason = `Its literal serves ${queries.length} queries, in ${callbacks}, and no one selector suits them all. Give each its own.`;
    if (text === undefined) for (const each of cases) each.obstacle = { status: 'shared', reason };
  }
}
