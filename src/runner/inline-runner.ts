import { relative } from 'node:path';
import { messageOf, UsageError } from '../model/errors.js';
import { isRequest } from '../model/request.js';
import type { Runner } from '../model/seams.js';
import { failed, headerOf, type Outcome, type Snapshot, type Visit } from '../model/visit.js';
import { Page } from '../page/page.js';
import type { LoadedSpider } from './project.js';
import { serializeItem, visitOf } from './serialize.js';

function pageOf(snapshot: Snapshot): Page {
  const joined = new Map<string, string>();
  for (const [name, value] of snapshot.headers)
    joined.set(name, joined.has(name) ? `${joined.get(name)}, ${value}` : value);
  const response = { status: snapshot.status, headers: Object.fromEntries(joined) };
  return new Page(snapshot.body, { url: snapshot.url, contentType: headerOf(snapshot, 'content-type') }, response);
}

function isIterable(value: unknown): value is Iterable<unknown> | AsyncIterable<unknown> {
  return typeof value === 'object' && value !== null && (Symbol.iterator in value || Symbol.asyncIterator in value);
}

/** Runs a spider's code on this thread. */
export class InlineRunner implements Runner {
  constructor(private readonly loaded: LoadedSpider) {}

  async *startVisits(): AsyncIterable<Visit> {
    const { spider } = this.loaded;
    try {
      for await (const request of spider.start()) {
        if (!isRequest(request)) throw new TypeError('start() must yield requests.');
        yield visitOf(spider, request);
      }
    } catch (error) {
      throw new UsageError(this.explain(error, 'start'));
    }
  }

  async run(visit: Visit, snapshot: Snapshot): Promise<Outcome> {
    const { spider } = this.loaded;
    const items: string[] = [];
    const visits: Visit[] = [];
    try {
      const callback: unknown = Reflect.get(spider, visit.callback);
      if (typeof callback !== 'function') throw new TypeError(`The spider has no method called "${visit.callback}".`);
      const results: unknown = Reflect.apply(callback, spider, [
        pageOf(snapshot),
        visit.data === null ? undefined : JSON.parse(visit.data),
      ]);
      if (!isIterable(results))
        throw new TypeError(`A callback must be a generator: write *${visit.callback}(page), and yield its items.`);
      for await (const result of results) {
        if (isRequest(result)) visits.push(visitOf(spider, result));
        else items.push(serializeItem(result));
      }
      return { items, visits };
    } catch (error) {
      return failed({
        kind: 'callback',
        url: visit.url,
        message: `${this.explain(error, visit.callback)}, on ${visit.url}`,
      });
    }
  }

  /** The error's message, and the spider's line that led to it. */
  private explain(error: unknown, method: string): string {
    const { spider, file } = this.loaded;
    const stack = error instanceof Error ? (error.stack ?? '') : '';
    const line = /^:\d+/.exec(stack.split(file)[1] ?? '')?.[0] ?? '';
    return `${messageOf(error)}\n  in ${spider.constructor.name}.${method} (${relative(process.cwd(), file)}${line})`;
  }
}
