import type { BrowserContext, CDPSession, Page as Driver } from 'playwright-core';
import type { HttpRequest } from '../../../document/request/request.js';
import { messageOf } from '../../../util/errors.js';
import { maskSecrets } from '../../../util/masking.js';
import { within } from '../../../util/timeouts.js';
import { splitUserInfo } from '../../../util/urls.js';
import type { DownloadRequest } from '../../model/queued-request.js';
import type { Rendering } from '../../model/response.js';
import type { HttpClient } from '../exchange.js';
import { DownloadError, faultOf } from '../faults.js';
import type { DownloaderSettings } from '../settings.js';
import { ActionRunner } from './action-runner.js';
import type { Browser } from './browser.js';
import type { TabResponse } from './documents.js';
import { Interception } from './interception.js';
import { RenderNotices, shortened } from './notices.js';
import { findMisplaced, FLUSH_COOKIES, WATCH } from './page-scripts.js';
import { SubRequests } from './sub-requests.js';
import { copyCookiesIn } from './tab-cookies.js';
import { type TakenPage, TabView } from './view.js';

const MISSING_ELEMENT: ReadonlySet<string> = new Set(['wait-for', 'action', 'render-timeout']);
const MAX_FAILED_HTML = 2 ** 20;
const FAILED_HTML_MS = 1000;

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
export interface Rendered extends Pick<Rendering, 'cookies' | 'setback' | 'captured' | 'screenshot' | 'actionsBegun'> {
  /** That of the error page to which an action led. */
  readonly status?: number;
  /** That of the last page to which an action led. */
  readonly encoding?: string;
  readonly html: Buffer | undefined;
  readonly url: string;
  readonly notices: RenderNotices;
}

interface Frame {
  readonly id: string;
  readonly url: string;
  readonly unreachableUrl?: string;
}

/** One page in a browser, from its first byte to its rendered HTML. */
export class Tab {
  private readonly notices: RenderNotices = new RenderNotices();
  private readonly end: AbortController = new AbortController();
  private readonly subRequests: SubRequests;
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
    if (result instanceof DownloadError && MISSING_ELEMENT.has(result.fault.code))
      result = new DownloadError({ ...result.fault, html: await this.readHtml() });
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
    const driver = await browser.promptly(this.open(context));
    const { session, mainFrame } = this;
    const shared = { session, mainFrame, settings, subRequests, notices };
    const interception = new Interception({ ...shared, page: request, document });
    await browser.promptly(interception.start(this.fail));

    const view = new TabView({
      ...shared,
      interception,
      canLogIn: request.canLogIn === true,
      signal: this.end.signal,
      fail: this.fail,
    });
    view.beginStep();
    const committed = new Promise((resolve) => session.once('Page.frameNavigated', resolve));
    const { errorText } = await session.send('Page.navigate', { url: url.href, referrer: request.headers.referer });
    if (errorText !== undefined) throw faultOf('unrenderable', `the browser would not show it (${errorText})`);
    await committed;
    const { waitFor, actions, screenshot: wantsScreenshot } = request.render ?? {};
    const runner = new ActionRunner({
      driver,
      view,
      interception,
      subRequests,
      notices,
      timeoutMs: settings.timeoutMs,
    });
    const actAndTake = async (): Promise<TakenPage | undefined> => {
      if (actions !== undefined) {
        await runner.run(actions, waitFor !== undefined);
        view.beginStep();
      }
      return view.settle(interception.errorStatus === undefined ? waitFor : undefined);
    };
    const taken = await actAndTake().catch(async (error: unknown) => {
      // A page that leaves breaks off the look at it, perhaps before the browser says where it went.
      if (!(error instanceof DownloadError)) this.checkPlace((await session.send('Page.getFrameTree')).frameTree.frame);
      throw error;
    });
    await view.evaluate(FLUSH_COOKIES, true);
    const cookies = await cookieChanges();
    const { destination, errorStatus: status, encoding } = interception;
    const always = { cookies, notices, encoding, actionsBegun: actions && runner.begun };
    if (destination !== undefined || taken === undefined)
      return { html: undefined, url: destination ?? url.href, ...always, setback: subRequests.heldBackFor };

    subRequests.checkWhole();
    if (view.settling.isCutShort) notices.add('cut', 'a script stopped it from loading, so its end may be missing');
    const misplaced = findMisplaced(taken.outline, taken.page);
    if (misplaced !== undefined) notices.add('tree', `scripts put ${misplaced}, which its HTML has elsewhere`);
    if (taken.hasShadowText) notices.add('shadow', 'some of its text is inside <template shadowrootmode>');
    // A page that has what was waited for is whole, by the user's own measure, unless a click brought nothing.
    const setback = waitFor === undefined || actions !== undefined ? subRequests.setback : undefined;
    const captured = subRequests.captures.responses;
    const screenshot = wantsScreenshot === true ? await view.takeScreenshot() : undefined;
    return { html: Buffer.from(taken.page.body), url: taken.url, ...always, setback, captured, screenshot, status };
  }

  /** Gives nothing if the page is too busy to answer. */
  private async readHtml(): Promise<string | undefined> {
    const expression = `document.documentElement.outerHTML.slice(0, ${MAX_FAILED_HTML})`;
    const reading = this.session.send('Runtime.evaluate', { expression }).catch(() => undefined);
    const html: unknown = (await within(FAILED_HTML_MS, reading))?.result.value;
    return typeof html === 'string' ? html : undefined;
  }

  private async open(context: BrowserContext): Promise<Driver> {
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
    return page;
  }

  private checkPlace({ id, url, unreachableUrl }: Frame): void {
    if (id === this.mainFrame && !/^https?:/.test(url))
      this.fail(faultOf('unrenderable', `a script left it for ${shortened(unreachableUrl ?? url).slice(0, 100)}`));
  }
}
