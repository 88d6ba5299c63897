import { setTimeout as sleep } from 'node:timers/promises';
import type { BrowserContext, CDPSession } from 'playwright-core';
import { type Page, parse } from '../../../document/page/page.js';
import type { HttpRequest } from '../../../document/request/request.js';
import { messageOf } from '../../../util/errors.js';
import { maskSecrets } from '../../../util/masking.js';
import { startTimeout } from '../../../util/timeouts.js';
import { splitUserInfo } from '../../../util/urls.js';
import type { DownloadRequest } from '../../model/queued-request.js';
import type { Rendering } from '../../model/response.js';
import type { HttpClient } from '../exchange.js';
import { DownloadError, faultOf } from '../faults.js';
import type { DownloaderSettings } from '../settings.js';
import type { Browser } from './browser.js';
import { Interception, type TabResponse } from './interception.js';
import { RenderNotices, shortened } from './notices.js';
import {
  type CapturedDocument,
  captureScript,
  findMisplaced,
  FLUSH_COOKIES,
  type PageActivity,
  READ_ACTIVITY,
  WATCH,
} from './page-scripts.js';
import { SAMPLE_MS, Settling } from './settling.js';
import { SubRequests } from './sub-requests.js';
import { copyCookiesIn } from './tab-cookies.js';

export interface TabParts {
  readonly settings: DownloaderSettings;
  readonly downloader: HttpClient;
  /** Its `jar` has the cookies that the page itself set. */
  readonly request: DownloadRequest;
  readonly named: boolean;
  readonly document: TabResponse;
  /** See `SubRequestParts`. */
  readonly unsafeRequests: Set<HttpRequest>;
  readonly signal: AbortSignal;
}

/** The page as HTML, with the address that it has by now, or else the address that it left for. */
export interface Rendered extends Pick<Rendering, 'cookies' | 'setback'> {
  readonly html: Buffer | undefined;
  readonly url: string;
  readonly notices: RenderNotices;
}

interface Frame {
  readonly id: string;
  readonly url: string;
  readonly unreachableUrl?: string;
}

interface Snapshot extends CapturedDocument {
  readonly page: Page;
}

/** One page in a browser, from its first byte to its rendered HTML. */
export class Tab {
  private readonly notices: RenderNotices = new RenderNotices();
  private readonly end: AbortController = new AbortController();
  private readonly subRequests: SubRequests;
  private readonly waitFor: string | undefined;
  private readonly failed: Promise<never>;
  private fail!: (error: unknown) => void;
  private session!: CDPSession;
  private mainFrame!: string;

  constructor(
    private readonly browser: Browser,
    private readonly parts: TabParts,
  ) {
    const { notices, end } = this;
    this.subRequests = new SubRequests({ ...parts, page: parts.request, notices, signal: end.signal });
    this.waitFor = parts.request.render?.waitFor;
    this.failed = new Promise((_, reject) => (this.fail = reject));
    this.failed.catch(() => {});
  }

  /** Throws a `DownloadError`. The tab is closed by the time it settles. */
  async render(): Promise<Rendered> {
    const { browser } = this;
    const { settings, request, signal } = this.parts;
    const abort = (): void => this.fail(faultOf('aborted', 'the rendering was stopped'));
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
    let context: BrowserContext | undefined;
    let result: Rendered | DownloadError;
    try {
      context = await browser.newContext(
        request.headers['user-agent'] ?? settings.headers['user-agent'] ?? settings.userAgent,
      );
      result = await Promise.race([this.failed, this.load(context)]);
    } catch (error) {
      const cause = maskSecrets(messageOf(error).split('\n', 1)[0]);
      result = error instanceof DownloadError ? error : faultOf('browser', `the browser failed: ${cause}`);
    }
    signal.removeEventListener('abort', abort);
    this.end.abort();
    if (context !== undefined) await browser.promptly(context.close()).catch(() => {});
    if (!(result instanceof DownloadError)) return result;
    throw browser.isAlive || signal.aborted ? result : faultOf('browser', 'the browser crashed or hung');
  }

  private async load(context: BrowserContext): Promise<Rendered> {
    const { browser, notices, subRequests } = this;
    const { settings, request, document } = this.parts;
    const url = new URL(splitUserInfo(request.url)[1]);
    const cookieChanges = await browser.promptly(
      copyCookiesIn(context, request.jar ?? [], url, request.headers.cookie),
    );
    await browser.promptly(this.open(context));
    const { session, mainFrame } = this;
    const interception = new Interception({
      session,
      mainFrame,
      settings,
      page: request,
      document,
      subRequests,
      notices,
    });
    await browser.promptly(interception.start(this.fail));

    const settling = new Settling(settings.timeoutMs);
    const cancelTimeout = startTimeout(settings.timeoutMs, () => this.fail(this.timedOut(settling)));
    if (this.end.signal.aborted) cancelTimeout();
    else this.end.signal.addEventListener('abort', cancelTimeout);
    const committed = new Promise((resolve) => session.once('Page.frameNavigated', resolve));
    const { errorText } = await session.send('Page.navigate', { url: url.href, referrer: request.headers.referer });
    if (errorText !== undefined) throw faultOf('unrenderable', `the browser would not show it (${errorText})`);
    await committed;
    const taken = await this.settle(settling, interception).catch(async (error: unknown) => {
      // A page that leaves breaks off the look at it, perhaps before the browser says where it went.
      if (!(error instanceof DownloadError)) this.checkPlace((await session.send('Page.getFrameTree')).frameTree.frame);
      throw error;
    });
    await this.evaluate(FLUSH_COOKIES, true);
    const cookies = await cookieChanges();
    const { destination } = interception;
    if (destination !== undefined || taken === undefined)
      return { html: undefined, url: destination ?? url.href, cookies, notices, setback: subRequests.heldBackFor };

    if (settling.isCutShort) notices.add('cut', 'a script stopped it from loading, so its end may be missing');
    const misplaced = findMisplaced(taken.outline, taken.page);
    if (misplaced !== undefined) notices.add('tree', `scripts put ${misplaced}, which its HTML has elsewhere`);
    if (taken.hasShadowText) notices.add('shadow', 'some of its text is inside <template shadowrootmode>');
    // A page that has what was waited for is whole, by the user's own measure.
    const setback = this.waitFor === undefined ? subRequests.setback : undefined;
    return { html: Buffer.from(taken.page.body), url: taken.url, cookies, notices, setback };
  }

  private async open(context: BrowserContext): Promise<void> {
    const page = await context.newPage();
    context.on('page', (popup) => void popup.close().catch(() => {}));
    page.on('crash', () => this.fail(faultOf('browser', "the browser's tab crashed")));
    page.on('close', () => this.fail(faultOf('browser', "the browser's tab was closed")));
    page.on('pageerror', ({ name, message }) => this.notices.add('script', `a script threw ${name}: ${message}`));
    const session = (this.session = await context.newCDPSession(page));
    this.mainFrame = (await session.send('Page.getFrameTree')).frameTree.frame.id;
    session.on('Page.frameNavigated', ({ frame }) => this.checkPlace(frame));
    await session.send('Page.enable');
    await session.send('Page.addScriptToEvaluateOnNewDocument', { source: WATCH });
  }

  private checkPlace({ id, url, unreachableUrl }: Frame): void {
    if (id === this.mainFrame && !/^https?:/.test(url))
      this.fail(faultOf('unrenderable', `a script left it for ${shortened(unreachableUrl ?? url).slice(0, 100)}`));
  }

  /** Gives nothing if the page leaves for another. */
  private async settle(settling: Settling, interception: Interception): Promise<Snapshot | undefined> {
    const { subRequests, notices, waitFor } = this;
    let taken: Snapshot | undefined;
    let takenAtChange = -1;
    let foundAt: number | undefined;
    for (; ; await sleep(SAMPLE_MS, undefined, this.end)) {
      const activity = await this.evaluate<PageActivity>(READ_ACTIVITY, false);
      if (interception.destination !== undefined) return undefined;
      const { awaited, events } = subRequests;
      settling.add({ ...activity, requests: events, isWaiting: awaited !== undefined });
      if (waitFor === undefined) {
        if (!settling.isDone && !settling.isRestless) continue;
        if (!settling.isDone) notices.add('busy', 'its scripts were still at work. waitFor can say when it is ready');
        else if (settling.pendingWork !== undefined)
          notices.add('pending', `it still had ${settling.pendingWork}. waitFor can say when it is ready`);
        return this.take();
      }
      const isDue = settling.isQuiet || performance.now() - (foundAt ?? Infinity) >= settling.graceMs;
      const hasNews = foundAt === undefined && activity.changes !== takenAtChange;
      if (!activity.isParsed || !(hasNews || (isDue && foundAt !== undefined))) continue;
      // weir's own engine looks for the selector, so the callback is sure to find it too.
      [taken, takenAtChange] = [await this.take(), activity.changes];
      foundAt = taken.page.css(waitFor).length > 0 ? (foundAt ?? performance.now()) : undefined;
      if (foundAt === undefined || !isDue) continue;
      if (awaited !== undefined) notices.add('busy', `it was still waiting for ${awaited}`);
      return taken;
    }
  }

  private async take(): Promise<Snapshot> {
    const { maxBytes } = this.parts.settings;
    const capture = await this.evaluate<CapturedDocument>(captureScript(maxBytes), true);
    const html = Buffer.from(capture.html);
    if (Math.max(capture.length, html.length) > maxBytes)
      throw faultOf('too-large', `its rendered HTML passes maxBytes (${maxBytes})`);
    return { ...capture, page: parse(html, { contentType: 'text/html; charset=utf-8', scripting: true }) };
  }

  /** Playwright's own `evaluate` counts as a click, which would let the page open windows. */
  private async evaluate<Value>(expression: string, isIsolated: boolean): Promise<Value> {
    const { session, mainFrame: frameId } = this;
    const world = isIsolated
      ? await session.send('Page.createIsolatedWorld', { frameId, worldName: 'weir' })
      : undefined;
    const contextId = world?.executionContextId;
    const { result, exceptionDetails } = await session.send('Runtime.evaluate', {
      expression,
      contextId,
      returnByValue: true,
    });
    if (exceptionDetails === undefined) return result.value as Value;
    const cause = exceptionDetails.exception?.description?.split('\n', 1)[0] ?? exceptionDetails.text;
    throw faultOf('unrenderable', `it could not be read in the browser: ${cause}`);
  }

  private timedOut(settling: Settling): DownloadError {
    const { waitFor } = this;
    const { awaited, setback } = this.subRequests;
    const limit = `${this.parts.settings.timeoutMs} ms (timeoutMs)`;
    // A synchronous request holds its script too.
    if (settling.isStuck && awaited === undefined)
      return faultOf('endless-script', `one of its scripts was still running after ${limit}`);
    const clues = [
      ...(awaited ? [`it was waiting for ${awaited}`] : []),
      ...this.notices.notices.map((each) => each.message),
    ];
    const problem = waitFor === undefined ? 'it had not settled' : `nothing matched ${JSON.stringify(waitFor)}`;
    const isFinal = waitFor !== undefined && awaited === undefined && setback === undefined;
    return faultOf(isFinal ? 'wait-for' : 'render-timeout', [`${problem} after ${limit}`, ...clues].join('; '));
  }
}
