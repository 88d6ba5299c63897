import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession } from 'playwright-core';
import { type Page, parse } from '../../../document/page/page.js';
import { startTimeout } from '../../../util/timeouts.js';
import { type DownloadError, faultOf } from '../faults.js';
import type { DownloaderSettings } from '../settings.js';
import type { Interception } from './interception.js';
import type { RenderNotices } from './notices.js';
import { type CapturedDocument, captureScript, type PageActivity, READ_ACTIVITY } from './page-scripts.js';
import { SAMPLE_MS, Settling } from './settling.js';
import type { SubRequests } from './sub-requests.js';

/** A look at a page is broken off if the tab goes on to another just then. */
const LOOKS_WHILE_NAVIGATING = 5;
/** Chromium makes no larger picture. */
const MAX_SCREENSHOT_PIXELS = 16_384;
const ASKS_FOR_PASSWORD = `[...document.querySelectorAll('input[type=password]')].some((each) => each.checkVisibility())`;

export interface ViewParts {
  readonly session: CDPSession;
  readonly mainFrame: string;
  readonly settings: DownloaderSettings;
  readonly interception: Interception;
  readonly subRequests: SubRequests;
  readonly notices: RenderNotices;
  readonly canLogIn: boolean;
  /** Aborted when the tab ends. */
  readonly signal: AbortSignal;
  readonly fail: (error: DownloadError) => void;
}

export interface TakenPage extends CapturedDocument {
  readonly page: Page;
}

/** Looks at the page in a tab, and waits for it. Each step, such as loading or a click, has `timeoutMs` to itself. */
export class TabView {
  settling: Settling;
  /** What the step has yet to find, for the error at its timeout. */
  lack: string | undefined;
  private step: string | undefined;
  private cancelTimeout: (() => void) | undefined;

  constructor(private readonly parts: ViewParts) {
    this.settling = new Settling(parts.settings.timeoutMs);
    parts.signal.addEventListener('abort', () => this.cancelTimeout?.());
  }

  /** The page has left for another, which the engine will fetch. */
  get hasLeft(): boolean {
    return this.parts.interception.destination !== undefined;
  }

  /** `name` is an action's. */
  beginStep(name?: string): void {
    const { settings, subRequests, signal, fail } = this.parts;
    this.cancelTimeout?.();
    [this.step, this.lack, this.settling] = [name, undefined, new Settling(settings.timeoutMs)];
    subRequests.beginStep();
    if (!signal.aborted) this.cancelTimeout = startTimeout(settings.timeoutMs, () => fail(this.timedOut()));
  }

  /** For a wait that is not the page's fault. */
  async pause(ms: number): Promise<void> {
    this.cancelTimeout?.();
    await sleep(ms, undefined, { signal: this.parts.signal });
  }

  /** Gives the page's activity at each sample, until it leaves. */
  async *sample(): AsyncIterable<PageActivity> {
    const { subRequests, signal } = this.parts;
    for (; ; await sleep(SAMPLE_MS, undefined, { signal })) {
      const activity = await this.evaluate<PageActivity>(READ_ACTIVITY, false);
      if (this.hasLeft) return;
      this.settling.add({ ...activity, requests: subRequests.events, isWaiting: subRequests.awaited !== undefined });
      yield activity;
    }
  }

  /** Waits until the page's scripts have run, or until `isEnough`. */
  async rest(isEnough?: (activity: PageActivity) => Promise<boolean>): Promise<void> {
    for await (const activity of this.sample())
      if (this.settling.isDone || this.settling.isRestless || (await isEnough?.(activity)) === true) return;
  }

  /** Takes the page when it is ready. Gives nothing if it leaves for another. */
  async settle(waitFor: string | undefined): Promise<TakenPage | undefined> {
    if (waitFor !== undefined) return this.waitFor(waitFor);
    const { notices } = this.parts;
    await this.rest();
    if (this.hasLeft) return undefined;
    const { isDone, pendingWork } = this.settling;
    if (!isDone) notices.add('busy', 'its scripts were still at work. waitFor can say when it is ready');
    else if (pendingWork !== undefined)
      notices.add('pending', `it still had ${pendingWork}. waitFor can say when it is ready`);
    return this.take();
  }

  /** A login page with nothing left to do will never have what the step lacks, so the timeout is not waited for. */
  async checkNotLogin(): Promise<void> {
    if (!this.parts.canLogIn || !this.settling.isDone || this.settling.pendingWork !== undefined) return;
    if (await this.evaluate<boolean>(ASKS_FOR_PASSWORD, true))
      throw faultOf(
        this.parts.subRequests.setback ? 'render-timeout' : 'wait-for',
        `${this.lack}, and the page asks for a password`,
      );
  }

  async take(): Promise<TakenPage> {
    const { maxBytes } = this.parts.settings;
    const capture = await this.evaluate<CapturedDocument>(captureScript(maxBytes), true);
    const html = Buffer.from(capture.html);
    if (Math.max(capture.length, html.length) > maxBytes)
      throw faultOf('too-large', `its rendered HTML passes maxBytes (${maxBytes})`);
    return { ...capture, page: parse(html, { contentType: 'text/html; charset=utf-8', scripting: true }) };
  }

  /** A PNG, in Base64. */
  async takeScreenshot(): Promise<string> {
    const { session, settings, notices } = this.parts;
    this.beginStep();
    const { cssContentSize: size } = await session.send('Page.getLayoutMetrics');
    const [width, height] = [size.width, size.height].map((pixels) => Math.min(pixels, MAX_SCREENSHOT_PIXELS));
    if (width < size.width || height < size.height)
      notices.add('screenshot', `its screenshot ends at ${MAX_SCREENSHOT_PIXELS} pixels`);
    const clip = { x: 0, y: 0, width, height, scale: 1 };
    const { data } = await session.send('Page.captureScreenshot', { clip, captureBeyondViewport: true });
    if (Buffer.byteLength(data, 'base64') <= settings.maxBytes) return data;
    throw faultOf('too-large', `its screenshot passes maxBytes (${settings.maxBytes})`);
  }

  async evaluate<Value>(expression: string, isIsolated: boolean): Promise<Value> {
    const { interception, signal } = this.parts;
    for (let looks = 1; ; looks++) {
      try {
        return await this.evaluateOnce<Value>(expression, isIsolated);
      } catch (error) {
        if (!interception.hasNavigated || looks === LOOKS_WHILE_NAVIGATING) throw error;
        await sleep(SAMPLE_MS, undefined, { signal });
      }
    }
  }

  /** Playwright's own `evaluate` counts as a click, which would let the page open windows. */
  private async evaluateOnce<Value>(expression: string, isIsolated: boolean): Promise<Value> {
    const { session, mainFrame: frameId } = this.parts;
    const world = isIsolated
      ? await session.send('Page.createIsolatedWorld', { frameId, worldName: 'weir' })
      : undefined;
    const contextId = world?.executionContextId;
    const { result, exceptionDetails } = await session.send('Runtime.evaluate', {
      expression,
      contextId,
      returnByValue: true,
      awaitPromise: isIsolated,
    });
    if (exceptionDetails === undefined) return result.value as Value;
    const cause = exceptionDetails.exception?.description?.split('\n', 1)[0] ?? exceptionDetails.text;
    throw faultOf('unrenderable', `it could not be read in the browser: ${cause}`);
  }

  private async waitFor(selector: string): Promise<TakenPage | undefined> {
    const { subRequests, notices } = this.parts;
    let taken: TakenPage | undefined;
    let takenAtChange = -1;
    let foundAt: number | undefined;
    this.lack = `nothing matched ${JSON.stringify(selector)}`;
    for await (const activity of this.sample()) {
      const { awaited } = subRequests;
      const isDue = this.settling.isQuiet || performance.now() - (foundAt ?? Infinity) >= this.settling.graceMs;
      const hasNews = foundAt === undefined && activity.changes !== takenAtChange;
      if (foundAt === undefined && !hasNews) await this.checkNotLogin();
      if (!activity.isParsed || !(hasNews || (isDue && foundAt !== undefined))) continue;
      // weir's own engine looks for the selector, so the callback is sure to find it too.
      [taken, takenAtChange] = [await this.take(), activity.changes];
      foundAt = taken.page.css(selector).length > 0 ? (foundAt ?? performance.now()) : undefined;
      if (foundAt === undefined || !isDue) continue;
      if (awaited !== undefined) notices.add('busy', `it was still waiting for ${awaited}`);
      return taken;
    }
    return undefined;
  }

  private timedOut(): DownloadError {
    const { lack, step } = this;
    const { subRequests, settings, notices } = this.parts;
    const { awaited, setback } = subRequests;
    const limit = `${settings.timeoutMs} ms (timeoutMs)${step === undefined ? '' : `, in ${step}`}`;
    // A synchronous request holds its script too.
    if (this.settling.isStuck && awaited === undefined)
      return faultOf('endless-script', `one of its scripts was still running after ${limit}`);
    const clues = [
      ...(awaited ? [`it was waiting for ${awaited}`] : []),
      ...notices.notices.map((each) => each.message),
    ];
    const isFinal = lack !== undefined && awaited === undefined && setback === undefined;
    const problem = `${lack ?? 'it had not settled'} after ${limit}`;
    return faultOf(isFinal ? 'wait-for' : 'render-timeout', [problem, ...clues].join('; '));
  }
}
