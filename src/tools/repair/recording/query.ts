/** The queries of a spider as a tree: each runs on the page, or on what another has found. */
import { closestCss, matchesCss, selectCss } from '../../../document/css/select.js';
import type { FindArguments } from '../../../document/page/find.js';
import { locateForm } from '../../../document/page/forms/locate.js';
import type { Page } from '../../../document/page/page.js';
import { type Queryable, Selection, SelectionList } from '../../../document/page/selection.js';
import { NONE } from '../../../document/tree/layout.js';
import type { NodeRef } from '../../../document/tree/node-ref.js';
import { ROOT } from '../../../document/tree/records.js';
import { evaluateXPath, type Variables } from '../../../document/xpath/evaluate.js';
import { WeirError } from '../../../util/errors.js';

/** A node, or the string of an XPath scalar. */
export type QueryResult = NodeRef | string;

export const NAVIGATIONS = ['parent', 'next', 'previous', 'children'] as const;

/** `get()`, `getAll()` and `table()` count as `css`, `links` is the option `within`, and `submitter` that of a form. */
export type QueryMethod =
  | 'css'
  | 'xpath'
  | 'closest'
  | 'matches'
  | 'links'
  | 'form'
  | 'submitter'
  | 'find'
  | 'findAll'
  | (typeof NAVIGATIONS)[number];

/** What a spider takes from a result. */
export type QueryRead = 'text' | 'link' | 'file' | 'price' | 'date' | 'table' | 'images';

export interface SourcePosition {
  readonly file: string;
  readonly line: number;
}

/** All the calls with which one callback asks the same of the same place. */
export class SpiderQuery {
  /** The same in each run of the same code. */
  readonly key: string;
  readonly children: Map<string, SpiderQuery> = new Map();
  readonly reads: Set<QueryRead> = new Set();
  /** Those read through `attrs`. */
  readonly attributes: Set<string> = new Set();
  /** Whether the spider takes the first result, the text of all as one, or each. */
  takes: 'first' | 'joined' | 'each' = 'first';
  /** The line of the first call. */
  position: SourcePosition | undefined;
  /** The numbers of the marks that its text came with. */
  readonly marks: Set<number> = new Set();
  /** What was run in place of `text`. */
  substitute: string | undefined;

  constructor(
    readonly callback: string,
    readonly parent: SpiderQuery | undefined,
    readonly method: QueryMethod,
    /** Empty for a method that takes no selector. */
    readonly text: string,
    /** XPath's variables, the options of `links()`, or the arguments of `find()`. */
    readonly options: unknown,
    readonly id: string,
  ) {
    this.key = `${parent?.key ?? callback}\n${id}`;
  }

  /** The queries on its results, and theirs. */
  get descendants(): SpiderQuery[] {
    return [...this.children.values()].flatMap((child) => [child, ...child.descendants]);
  }
}

export interface QueryCall {
  readonly query: SpiderQuery;
  /** The call that found `scope`. */
  readonly parent: QueryCall | undefined;
  readonly scope: readonly QueryResult[];
  readonly found: readonly QueryResult[];
}

export function nameQuery(method: QueryMethod, text: string, options: string): string {
  return `${method} ${text}\0${options}`;
}

export function listResults(results: Queryable | null): readonly QueryResult[] {
  return results === null ? [] : (Reflect.get(results, 'found') as readonly QueryResult[]);
}

/** What a query would find in `scope`, if it had this text. */
export function runQuery(
  { method, options }: Pick<SpiderQuery, 'method' | 'options'>,
  text: string,
  page: Page,
  scope: readonly NodeRef[],
): readonly QueryResult[] {
  const { tree } = page;
  if (scope.length === 0) return [];
  if (method === 'xpath') return evaluateXPath(tree, [...scope], text, options as Variables | undefined);
  const list = new SelectionList(tree, scope);
  const first = new Selection(tree, scope[0]);
  switch (method) {
    case 'css':
    case 'submitter':
    case 'links':
      return text === '' ? [ROOT] : selectCss(tree, list.nodes, text);
    case 'closest': {
      const from = first.element === NONE ? (first.parent?.element ?? NONE) : first.element;
      return [closestCss(tree, from, text)].filter((node) => node !== NONE);
    }
    case 'matches':
      return matchesCss(tree, first.element, text) ? [scope[0]] : [];
    case 'form':
      try {
        return [locateForm(tree, text || undefined, page.url).form];
      } catch (error) {
        if (error instanceof WeirError) return [];
        throw error;
      }
    case 'find':
    case 'findAll':
      return listResults(list[method](...(options as FindArguments)));
    default:
      return listResults(first[method]);
  }
}
