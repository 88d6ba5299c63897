/** Collects the queries that a spider makes, over any number of pages. */
import { fileURLToPath } from 'node:url';
import { inspect } from 'node:util';
import type { SelectionList } from '../../../document/page/selection.js';
import {
  nameQuery,
  type QueryCall,
  type QueryMethod,
  type QueryResult,
  type SourcePosition,
  SpiderQuery,
} from './query.js';

/** No selector has this character, which is a separator that is never shown. */
const MARK = '\u2063';
const MARKS = /\u2063\d+\u2063/g;
const ONE_MARK = /^[^\u2063]*\u2063(\d+)\u2063$/;
const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+):(\d+):\d+\)?$/;
const FRAMES_READ = 30;

/** Put at the end of a string literal, it tells which queries that literal becomes. */
export function writeMark(number: number): string {
  return `${MARK}${number}${MARK}`;
}

export function removeMarks(text: string): string {
  return text.includes(MARK) ? text.replaceAll(MARKS, '') : text;
}

/** The loader keeps each statement on its line, so a stack's lines are those of the TypeScript. */
function findCaller(files: ReadonlySet<string>): SourcePosition | undefined {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = FRAMES_READ;
  const { stack = '' } = new Error('position');
  Error.stackTraceLimit = stackTraceLimit;
  for (const frame of stack.split('\n')) {
    const [, place = '', line] = FRAME.exec(frame) ?? [];
    const file = place.startsWith('file:') ? fileURLToPath(place) : place;
    if (files.has(file)) return { file, line: Number(line) };
  }
  return undefined;
}

export interface RecorderOptions {
  /** The spider's own files, by their real paths. */
  readonly files: ReadonlySet<string>;
  /** By a query's key, the text to run in its place. */
  readonly substitutes?: Pick<ReadonlyMap<string, string>, 'get'>;
}

export class QueryRecorder {
  /** By callback, the queries on the page itself. */
  readonly roots: Map<string, Map<string, SpiderQuery>> = new Map();

  constructor(private readonly options: RecorderOptions) {}

  /** Each query comes before those on its results. */
  get queries(): SpiderQuery[] {
    const roots = [...this.roots.values()].flatMap((queries) => [...queries.values()]);
    return roots.flatMap((root) => [root, ...root.descendants]);
  }

  identify(
    callback: string,
    parent: SpiderQuery | undefined,
    method: QueryMethod,
    given: string,
    options: unknown,
  ): SpiderQuery {
    const text = removeMarks(given);
    const id = nameQuery(method, text, options === undefined ? '' : removeMarks(inspect(options, { depth: 4 })));
    let siblings = parent?.children ?? this.roots.get(callback);
    if (siblings === undefined) this.roots.set(callback, (siblings = new Map<string, SpiderQuery>()));
    let query = siblings.get(id);
    if (query === undefined) {
      siblings.set(id, (query = new SpiderQuery(callback, parent, method, text, options, id)));
      query.position = findCaller(this.options.files);
      query.substitute = this.options.substitutes?.get(query.key);
    }
    const mark = text === given ? undefined : ONE_MARK.exec(given)?.[1];
    if (mark !== undefined) query.marks.add(Number(mark));
    return query;
  }
}

/** One run of a callback on a page. */
export class PageRecording {
  /** In the order in which they were made. */
  readonly calls: QueryCall[] = [];

  constructor(
    readonly recorder: QueryRecorder,
    readonly callback: string,
    /** What to give the spider in place of a broken query's result, so that it goes on. */
    readonly standIn?: (query: SpiderQuery) => SelectionList | undefined,
  ) {}

  add(
    query: SpiderQuery,
    parent: QueryCall | undefined,
    scope: readonly QueryResult[],
    found: readonly QueryResult[],
  ): QueryCall {
    const call = { query, parent, scope, found };
    this.calls.push(call);
    return call;
  }
}
