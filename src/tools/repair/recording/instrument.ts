/**
 * Wraps the methods of pages and selections, so that they report to a recording. A crawl never loads this file, and so
 * pays nothing for it.
 */
import { isRecord, listOf } from '../../../document/page/arguments.js';
import type { LinkOptions } from '../../../document/page/links.js';
import { Page } from '../../../document/page/page.js';
import { Queryable, Selection, SelectionList } from '../../../document/page/selection.js';
import { ROOT } from '../../../document/tree/records.js';
import {
  listResults,
  NAVIGATIONS,
  type QueryCall,
  type QueryMethod,
  type QueryRead,
  runQuery,
  type SpiderQuery,
} from './query.js';
import { type PageRecording, removeMarks } from './recorder.js';

/** Where a page or a selection comes from. A page has no call. */
interface Origin {
  readonly recording: PageRecording;
  readonly call: QueryCall | undefined;
}

/** Calls the method that is wrapped. */
type Original = (...args: unknown[]) => unknown;
type Wrapper<Self> = (self: Self, origin: Origin, original: Original, args: unknown[]) => unknown;

const origins: WeakMap<object, Origin> = new WeakMap();
/** While one of weir's methods runs, what it calls is not the spider's doing. */
let isInside = false;
let isInstalled = false;

/** `callsSpider` is for a method that takes a function, whose queries are the spider's. */
function wrap<Self extends Queryable>(
  owner: { readonly prototype: Self },
  name: string | symbol,
  wrapper: Wrapper<Self>,
  callsSpider: boolean = false,
): void {
  const descriptor = Object.getOwnPropertyDescriptor(owner.prototype, name);
  const method = (
    descriptor === undefined ? Reflect.get(owner.prototype, name) : (descriptor.value ?? Reflect.get(descriptor, 'get'))
  ) as Original;
  function wrapped(this: Self, ...args: unknown[]): unknown {
    const origin = isInside ? undefined : origins.get(this);
    if (origin === undefined)
      return method.apply(this, typeof args[0] === 'string' ? args.with(0, removeMarks(args[0])) : args);
    const original: Original = (...given) => {
      isInside = !callsSpider;
      try {
        return method.apply(this, given);
      } finally {
        isInside = false;
      }
    };
    return wrapper(this, origin, original, args);
  }
  const shape = descriptor !== undefined && 'get' in descriptor ? { get: wrapped } : { value: wrapped, writable: true };
  Object.defineProperty(owner.prototype, name, { ...shape, configurable: true });
}

function identify({ recording, call }: Origin, method: QueryMethod, text: string, options?: unknown): SpiderQuery {
  return recording.recorder.identify(recording.callback, call?.query, method, text, options);
}

function trace(self: Queryable, origin: Origin, query: SpiderQuery, given: Queryable | null): Queryable | null {
  const { recording } = origin;
  const found = listResults(given);
  const call = recording.add(query, origin.call, listResults(self), found);
  const standIn = recording.standIn?.(query);
  const result = standIn === undefined ? given : given instanceof SelectionList ? standIn : (standIn.at(0) ?? null);
  if (result !== null) origins.set(result, { recording, call });
  return result;
}

/** For a method of the page that runs its selector by itself. Gives the text to pass on. */
function traceOnPage(page: Page, origin: Origin, query: SpiderQuery): string {
  const text = query.substitute ?? query.text;
  origin.recording.add(query, undefined, [ROOT], runQuery(query, text, page, [ROOT]));
  return text;
}

function noteRead(results: unknown, read: QueryRead, takes: SpiderQuery['takes']): void {
  const query = results instanceof Queryable ? origins.get(results)?.call?.query : undefined;
  if (query === undefined) return;
  query.reads.add(read);
  if (results instanceof SelectionList && takes !== 'first' && query.takes !== 'each') query.takes = takes;
}

function inherit<Result>(result: Result, origin: Origin): Result {
  if (result instanceof Queryable) origins.set(result, origin);
  return result;
}

function noteEach({ call }: Origin): void {
  if (call !== undefined) call.query.takes = 'each';
}

function wrapQueries(): void {
  for (const [owner, method] of [
    [Queryable, 'css'],
    [Queryable, 'xpath'],
    [Selection, 'closest'],
  ] as const)
    wrap<Queryable>(owner, method, (self, origin, original, [text, variables]) => {
      if (typeof text !== 'string') return original(text);
      const query = identify(origin, method, text, method === 'xpath' ? variables : undefined);
      return trace(self, origin, query, original(query.substitute ?? query.text, variables) as Queryable | null);
    });
  wrap(Selection, 'matches', (self, origin, original, [text]) => {
    if (typeof text !== 'string') return original(text);
    const query = identify(origin, 'matches', text);
    const isMatch = original(query.substitute ?? query.text) === true;
    origin.recording.add(query, origin.call, listResults(self), isMatch ? listResults(self) : []);
    return isMatch;
  });
  for (const method of ['find', 'findAll'] as const)
    wrap(Queryable, method, (self, origin, original, args) =>
      trace(self, origin, identify(origin, method, '', args), original(...args) as Queryable | null),
    );
  for (const method of NAVIGATIONS)
    wrap(Selection, method, (self, origin, original) =>
      trace(self, origin, identify(origin, method, ''), original() as Queryable | null),
    );
}

function wrapReads(): void {
  for (const [method, read, takes] of [
    ['get', 'text', 'first'],
    ['getAll', 'text', 'each'],
    ['table', 'table', 'first'],
  ] as const)
    wrap(Queryable, method, (self, _, original, args) => {
      const [text, ...rest] = args;
      if (typeof text !== 'string') {
        noteRead(self, read, takes);
        return original(...args);
      }
      const results = self.css(text);
      return (results[method] as Original).apply(results, [undefined, ...rest]);
    });
  const noting =
    (read: QueryRead, takes: SpiderQuery['takes']): Wrapper<Queryable> =>
    (self, _, original, args) => {
      noteRead(self, read, takes);
      return original(...args);
    };
  wrap(Queryable, 'text', noting('text', 'joined'));
  wrap(Queryable, 'markdown', noting('text', 'joined'));
  wrap(Queryable, 'images', noting('images', 'each'));
  wrap(Queryable, 're', noting('text', 'each'));
  wrap<Queryable>(Selection, 'html', noting('text', 'first'));
  for (const owner of [Selection, SelectionList])
    for (const read of ['price', 'date'] as const) wrap<Queryable>(owner, read, noting(read, 'first'));
  wrap(Selection, 'attrs', (_, { call }, original) => {
    const get = (attrs: Record<string, string>, name: string | symbol): unknown => {
      if (typeof name === 'string' && Object.hasOwn(attrs, name)) call?.query.attributes.add(name);
      return Reflect.get(attrs, name);
    };
    return new Proxy(original() as Record<string, string>, { get });
  });
}

function wrapLists(): void {
  wrap(SelectionList, 'at', (_, origin, original, [index]) => {
    if (index !== 0) noteEach(origin);
    return inherit(original(index), origin);
  });
  for (const method of ['map', 'filter'])
    wrap(
      SelectionList,
      method,
      (_, origin, original, [visit]) => {
        noteEach(origin);
        if (typeof visit !== 'function') return original(visit);
        const result = original((one: Selection, index: number) => (visit as Original)(inherit(one, origin), index));
        return inherit(result, origin);
      },
      true,
    );
  wrap(SelectionList, Symbol.iterator, function* (_, origin, original) {
    noteEach(origin);
    for (const one of original() as Iterable<Selection>) yield inherit(one, origin);
  });
}

function wrapPage(): void {
  for (const [method, takes] of [
    ['follow', 'first'],
    ['followAll', 'each'],
    ['download', 'first'],
  ] as const)
    wrap(Page, method, (_, _origin, original, [given, ...rest]) => {
      // A generator of links runs the spider's code.
      const isLazy =
        typeof given === 'object' && given !== null && Symbol.iterator in given && !(given instanceof Queryable);
      const targets = isLazy ? [...(given as Iterable<unknown>)] : given;
      for (const target of [targets].flat()) {
        noteRead(target, 'link', takes);
        if (method === 'download') noteRead(target, 'file', takes);
      }
      return original(targets, ...rest);
    });
  wrap(Page, 'links', (page, origin, original, [given = {}]) => {
    if (!isRecord(given)) return original(given);
    const { within, ...options } = given as LinkOptions;
    const texts = listOf(within);
    if (!texts.every((text) => typeof text === 'string')) return original(given);
    const run = (texts.length === 0 ? [''] : texts).map((text) =>
      traceOnPage(page, origin, identify(origin, 'links', text, options)),
    );
    return original({ ...options, within: run.filter((text) => text !== '') });
  });
  wrap(Page, 'form', (page, origin, original, args) => {
    const [css, given = {}] = isRecord(args[0]) ? ['', args[0]] : [args[0] ?? '', args[1]];
    if (typeof css !== 'string' || !isRecord(given)) return original(...args);
    const text = traceOnPage(page, origin, identify(origin, 'form', css));
    const { submitter } = given;
    const button =
      typeof submitter === 'string' ? traceOnPage(page, origin, identify(origin, 'submitter', submitter)) : submitter;
    return original(text || undefined, { ...given, submitter: button });
  });
}

/** From now on, the queries on the page and on what they find go to `recording`. Gives the function that ends that. */
export function recordPage(page: Page, recording: PageRecording): () => void {
  if (!isInstalled) for (const install of [wrapQueries, wrapReads, wrapLists, wrapPage]) install();
  isInstalled = true;
  origins.set(page, { recording, call: undefined });
  return () => void origins.delete(page);
}
