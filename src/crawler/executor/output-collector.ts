/** Takes what a callback yields through the spider's transforms and schema, to plain data. */
import { describe, isRecord, listOf } from '../../document/page/arguments.js';
import type { MadeRequests } from '../../document/page/content.js';
import { Download, type DownloadedFile } from '../../document/page/download.js';
import type { Page } from '../../document/page/page.js';
import { isRequest, type Request } from '../../document/request/request.js';
import type { CallbackOutput, InvalidItem, LinkTest, WaitingItems } from '../model/executor.js';
import { digestOf } from '../model/fingerprint.js';
import { identityOf } from '../model/item-fields.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Notice } from '../model/response.js';
import type { SchemaIssue } from '../spider/items.js';
import type { Spider } from '../spider/spider.js';
import type { OutputMeter } from './output-limit.js';
import { inheritSession, isBareLink, itemValue, nameCallback, serializeItem, toQueuedRequest } from './serialize.js';
import { fillItems, findStandIns, holdsDownload, WaitingItemList } from './waiting-items.js';

function issueOf({ message, path = [] }: SchemaIssue): InvalidItem['issues'][number] {
  return { field: Array.from(path, (step) => String(typeof step === 'object' ? step.key : step)).join('.'), message };
}

/** So that a transform that sets fields leaves alone an object that the spider reuses. */
function copyOf(item: object): object {
  return Object.getPrototypeOf(item) === Object.prototype ? { ...item } : item;
}

/** A loop never sees what a generator returns. */
function checkReturned(value: unknown, method: string): void {
  if (typeof value !== 'object' || value === null || (Array.isArray(value) && value.length === 0)) return;
  throw new TypeError(`${method}() returned ${describe(value)}, which would be lost. Yield it, and return nothing.`);
}

/** As a `for` loop would: the callback's `finally` blocks run, and the first error stands. */
function abandon(results: Iterator<unknown>, error: unknown): never {
  try {
    results.return?.();
  } catch {
    // It is of less interest.
  }
  throw error;
}

async function* asyncYieldsOf(results: AsyncIterable<unknown>, method: string): AsyncIterable<unknown> {
  checkReturned(yield* results, method);
}

/** The output of one request. */
export class OutputCollector {
  /** The URLs of the requests as `onRequest` got them, and of the links that were dropped as known. */
  readonly otherUrls: string[] = [];
  private readonly items: string[] = [];
  private readonly requests: QueuedRequest[] = [];
  private readonly invalid: InvalidItem[] = [];
  private dropped: number = 0;
  private droppedRequests: number = 0;
  private knownLinks: number = 0;
  private waiting: WaitingItemList | undefined;
  private readonly isKnown: LinkTest | undefined;

  /** `depth` is that of the requests, which follow from `parent`. An error callback has no `page`. */
  constructor(
    private readonly spider: Spider,
    private readonly depth: number,
    private readonly meter?: OutputMeter,
    private readonly parent?: QueuedRequest,
    private readonly page?: Page,
    isKnown?: LinkTest,
  ) {
    this.isKnown = spider.render ? undefined : isKnown;
  }

  get output(): CallbackOutput {
    const { items, requests, invalid, dropped, droppedRequests, knownLinks } = this;
    const fields = listOf(this.spider.unique);
    const keyOf = (item: string): string | null => {
      const identity = identityOf(JSON.parse(item), fields);
      return identity && digestOf(identity);
    };
    const uniqueKeys = fields.length === 0 ? undefined : items.map(keyOf);
    const waiting = this.waiting?.waiting;
    return { items, requests, invalid, dropped, droppedRequests, knownLinks, uniqueKeys, waiting };
  }

  /** For a new collector: takes up an output whose waiting items now have their files, and gives the whole of it. */
  async complete(
    earlier: CallbackOutput,
    waiting: WaitingItems,
    files: readonly DownloadedFile[],
  ): Promise<CallbackOutput> {
    for (const item of earlier.items) this.items.push(item);
    for (const item of earlier.invalid ?? []) this.invalid.push(item);
    this.dropped = earlier.dropped ?? 0;
    this.droppedRequests = earlier.droppedRequests ?? 0;
    this.knownLinks = earlier.knownLinks ?? 0;
    await this.gather(fillItems(waiting, files), 'transforms');
    return { ...earlier, ...this.output, requests: earlier.requests };
  }

  /** The whole output, for a trial that fetches nothing. `storedItems` are those that a run got from the same page. */
  async completeOffline(storedItems?: () => readonly string[]): Promise<CallbackOutput> {
    const { output } = this;
    if (output.waiting === undefined) return output;
    const files = findStandIns(output.waiting, storedItems?.() ?? []);
    return new OutputCollector(this.spider, this.depth).complete(output, output.waiting, files);
  }

  /** `results` is what the callback called `method` returned. Most need no wait, and then there is no promise. */
  gather(results: unknown, method: string): Promise<void> | undefined {
    const isObject = typeof results === 'object' && results !== null;
    if (isObject && Symbol.iterator in results)
      return this.takeAll((results as Iterable<unknown>)[Symbol.iterator](), method);
    return this.gatherAsync(results, method);
  }

  private async gatherAsync(results: unknown, method: string): Promise<void> {
    if (typeof results === 'object' && results !== null && Symbol.asyncIterator in results) {
      for await (const result of asyncYieldsOf(results as AsyncIterable<unknown>, method)) await this.take(result);
      return;
    }
    // Left alone, the rejection of an async function would end the process.
    await results;
    throw new TypeError(`A callback must be a generator: write *${method}(...), and yield its items.`);
  }

  private takeAll(results: Iterator<unknown>, method: string): Promise<void> | undefined {
    const first = this.takeUntilWait(results, method);
    return first && this.takeRest(first, results, method);
  }

  private async takeRest(first: Promise<void>, results: Iterator<unknown>, method: string): Promise<void> {
    for (let wait: Promise<void> | undefined = first; wait !== undefined; wait = this.takeUntilWait(results, method))
      await wait.catch((error: unknown) => abandon(results, error));
  }

  private takeUntilWait(results: Iterator<unknown>, method: string): Promise<void> | undefined {
    let step = results.next();
    for (; step.done !== true; step = results.next()) {
      try {
        const wait = this.take(step.value);
        if (wait !== undefined) return wait;
      } catch (error) {
        abandon(results, error);
      }
    }
    checkReturned(step.value, method);
    return undefined;
  }

  private take(result: unknown): Promise<void> | undefined {
    const { spider } = this;
    if (isRequest(result)) {
      if (spider.onRequest !== undefined && this.page !== undefined) return this.offerToHook(result, this.page);
      this.addRequest(result);
    } else if (Download.isInUse && (this.waiting !== undefined || holdsDownload(result))) this.keepWaiting(result);
    else if (spider.transforms === undefined && spider.schema === undefined) this.items.push(this.measured(result));
    else return this.refine(result).then(() => this.meter?.room());
    return this.meter?.room();
  }

  private keepWaiting(item: unknown): void {
    // For its errors.
    if (!isRecord(item)) serializeItem(item);
    const json = (this.waiting ??= new WaitingItemList()).add(item as object, itemValue);
    this.meter?.addItem(json);
  }

  private addRequest(yielded: Request): void {
    const { isKnown, spider, depth, parent } = this;
    if (isKnown && parent && isBareLink(yielded) && isKnown(yielded.url, nameCallback(spider, yielded), parent)) {
      this.meter?.addLink(yielded.url);
      this.otherUrls.push(yielded.url);
      this.knownLinks++;
      return;
    }
    const request = toQueuedRequest(spider, yielded, depth, parent);
    this.meter?.addRequest(request);
    this.requests.push(request);
  }

  private async offerToHook(yielded: Request, page: Page): Promise<void> {
    const inherited = inheritSession(yielded, this.parent);
    const request = inherited.session === undefined ? yielded : yielded.with(inherited);
    this.otherUrls.push(request.url);
    const result: unknown = await this.spider.onRequest?.(request, page);
    if (result === null) {
      this.droppedRequests++;
      this.meter?.addItem('');
    } else if (result === undefined || isRequest(result)) this.addRequest(result ?? request);
    else
      throw new TypeError(
        `onRequest() must return a request, such as request.with({ headers }), or null to drop it, not ${describe(result)}.`,
      );
    await this.meter?.room();
  }

  private measured(item: unknown): string {
    const json = serializeItem(item);
    this.meter?.addItem(json);
    return json;
  }

  private async refine(yielded: unknown): Promise<void> {
    // For its errors, which tell what was yielded better than a schema could.
    if (!isRecord(yielded)) serializeItem(yielded);
    const item = await this.transformed(copyOf(yielded as object));
    if (item === null) {
      this.dropped++;
      this.meter?.addItem('');
      return;
    }
    const { schema } = this.spider;
    const verdict = schema === undefined ? { value: item } : await schema['~standard'].validate(item);
    if (verdict.issues === undefined) this.items.push(this.measured(verdict.value));
    else this.invalid.push({ item: this.measured(item), issues: Array.from(verdict.issues, issueOf) });
  }

  private async transformed(yielded: object): Promise<object | null> {
    let item = yielded;
    for (const [index, transform] of (this.spider.transforms ?? []).entries()) {
      const result: unknown = await transform.call(this.spider, item as never);
      if (result === null) return null;
      if (!isRecord(result) || isRequest(result))
        throw new TypeError(`transforms[${index}] must return the item, or null to drop it, not ${describe(result)}.`);
      item = result;
    }
    return item;
  }
}

const UNYIELDED = "whose callback made requests that it didn't yield";

/**
 * Notices a forgotten `yield`, which would otherwise end a crawl early without a word. It names the first call none of
 * whose requests were yielded, since a spider may leave some out, or want only their URLs.
 */
export function unyieldedNotices(
  made: readonly MadeRequests[],
  output: CallbackOutput,
  otherUrls: readonly string[],
): Notice[] {
  const { requests: queued, dropped = 0, knownLinks = 0 } = output;
  const madeCount = made.reduce((sum, { requests }) => sum + requests.length, 0);
  if (dropped > 0 || madeCount === queued.length + knownLinks) return [];
  const yielded = new Set([...queued.map(({ url }) => url), ...otherUrls]);
  const unyielded = made.filter(({ requests }) => requests.length > 0 && !requests.some(({ url }) => yielded.has(url)));
  if (unyielded.length === 0) return [];
  const text = JSON.stringify([output.items, output.waiting, output.invalid, queued.map(({ data }) => data)]);
  // One search for each kind of call, so that a listing that puts every link in an item stays linear.
  for (const [call, { requests }] of new Map(unyielded.toReversed().map((each) => [each.call, each]))) {
    const [{ url }] = requests;
    if (text.includes(url)) continue;
    const advice = `write ${call === 'followAll' ? 'yield*' : 'yield'} before the call`;
    return [
      {
        label: UNYIELDED,
        message: `${call}() made a request for ${url}, which wasn't yielded. To send it, ${advice}.`,
      },
    ];
  }
  return [];
}
