import PQueue from 'p-queue';
import type { Decoded } from '../../../document/encoding/decode.js';
import { encodingWarningOf } from '../../../document/encoding/warning.js';
import { isSuccess } from '../../../document/request/statuses.js';
import { messageOf, UsageError } from '../../../util/errors.js';
import type { DownloadRequest } from '../../model/queued-request.js';
import type { StoredResponse } from '../../model/response.js';
import { Cookies } from '../cookies.js';
import type { ExchangeOptions, HttpClient } from '../exchange.js';
import { DownloadError, faultOf } from '../faults.js';
import { hasBody } from '../http/fields.js';
import { readRenewals, withRenewals } from '../own-cookies.js';
import type { DownloaderSettings } from '../settings.js';
import { Browser, findChromium, LaunchError } from './browser.js';
import { readHtml, toTabDocument, withBody } from './documents.js';
import { shortened } from './notices.js';
import { type Rendered, Tab, type TabParts } from './tab.js';

const SEE_OTHER = 303;

function readResponse(
  response: StoredResponse,
  decoded: Decoded,
  { html, url, notices, status = response.status, encoding = decoded.urlEncoding, ...recorded }: Rendered,
): StoredResponse {
  const warning = encodingWarningOf(decoded);
  // The other kinds of damage are still there to be seen in the rendered page.
  if (warning?.kind === 'conflict' || warning?.kind === 'doubt') notices.add('encoding', warning.message);
  const noted = notices.notices.map((each) => (recorded.setback ? { ...each, isPartial: true } : each));
  const rendering = { encoding, notices: noted, ...recorded };
  const page = { ...response, ...withBody(response, html ?? new Uint8Array(), 'utf-8'), declaredCharset: 'utf-8' };
  // A redirect with no fragment would inherit the page's, and a script's doesn't.
  const location = url.includes('#') || !response.url.includes('#') ? url : `${url}#`;
  if (html === undefined)
    return { ...page, status: SEE_OTHER, headers: [...page.headers, ['location', location]], rendering };
  return { ...page, status, rendering: url === response.url ? rendering : { ...rendering, movedTo: url } };
}

async function launchBrowser(setting: string | null): Promise<Browser> {
  const found = findChromium(setting);
  if ('problem' in found)
    throw new UsageError(`Rendering needs Chromium or Chrome, but ${found.problem}. Install it, or set its path.`);
  return Browser.launch(found.path, 'Rendering').catch((error: unknown) => {
    if (!(error instanceof LaunchError)) throw error;
    if (!error.lacksSandbox) throw new UsageError(`Rendering needs Chromium, and ${error.message}`);
    throw new UsageError(
      `Rendering needs Chromium's sandbox, which ${found.path} can't start here. docs/reference/rendering.md says what to do.`,
    );
  });
}

/** Downloads a page as any other, and then has a browser with no network of its own run its scripts. */
export class Renderer {
  private readonly tabs: PQueue;
  private readonly closing: AbortController = new AbortController();
  private launched: Promise<Browser> | undefined;

  /** `forSubRequests` must add none of the spider's headers. */
  constructor(
    private readonly settings: DownloaderSettings,
    private readonly forPages: HttpClient,
    private readonly forSubRequests: HttpClient,
  ) {
    this.tabs = new PQueue({ concurrency: settings.renderTabs });
  }

  /** Throws a `UsageError`, with nothing sent, if there is no browser to be had. */
  async fetch({ render, jar, robots, ...request }: DownloadRequest, options: ExchangeOptions): Promise<StoredResponse> {
    const settings = { ...this.settings, timeoutMs: request.timeoutMs ?? this.settings.timeoutMs };
    await this.browser();
    const cookies = new Cookies(jar);
    const response = await this.forPages.fetch(cookies.attach(request), options);
    const decoded = hasBody(request.method, response) ? readHtml(response, settings) : undefined;
    if (decoded === undefined) return response;
    if (settings.cookies) cookies.receive(request.url, response);
    const renewals = settings.cookies ? readRenewals(request.headers.cookie ?? '', request.url, response) : [];
    const renewed = { ...request, headers: withRenewals(request.headers, request.url, renewals) };
    const headers = response.headers.filter(([name]) => name !== 'set-cookie');
    const stops = [this.closing.signal, ...(options.signal === undefined ? [] : [options.signal])];
    const parts: TabParts = {
      settings,
      downloader: this.forSubRequests,
      // An error page has none of what the spider waits for.
      request: {
        ...renewed,
        render: isSuccess(response.status) ? render : {},
        robots,
        jar: cookies.savedFor(request.url),
      },
      named: options.named === true,
      document: toTabDocument({ ...response, headers }, decoded),
      unsafeRequests: new Set(),
      signal: AbortSignal.any(stops),
    };
    try {
      const rendered = await this.tabs.add(() => this.render(parts));
      const setback = rendered.setback && { ...rendered.setback, isFinal: parts.unsafeRequests.size > 0 };
      return readResponse(response, decoded, { ...rendered, setback });
    } catch (error) {
      const { fault, retryable } = error instanceof DownloadError ? error : faultOf('browser', messageOf(error));
      const head = { status: response.status, headers: response.headers };
      const [unsafe] = parts.unsafeRequests;
      if (!retryable || parts.unsafeRequests.size === 0) throw new DownloadError({ ...fault, sent: true, head });
      const why = `It is not tried again, since its script has sent a ${unsafe.method} to ${shortened(unsafe.url)}`;
      throw new DownloadError({ ...fault, message: `${fault.message}. ${why}`, sent: true, head, isFinal: true });
    }
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.forSubRequests.close();
    await this.tabs.onIdle();
    await (await this.launched?.catch(() => {}))?.close();
  }

  /** A crash may be another page's doing, so each page gets a second tab before it counts as a failed try. */
  private async render(parts: TabParts): Promise<Rendered> {
    const attempt = async (): Promise<Rendered> => {
      if (parts.signal.aborted) throw faultOf('aborted', 'the rendering was stopped');
      return new Tab(await this.browser(), parts).render();
    };
    return attempt().catch((error: unknown) => {
      const hasCrashed = error instanceof DownloadError && error.fault.code === 'browser';
      if (hasCrashed && parts.unsafeRequests.size === 0) return attempt();
      throw error;
    });
  }

  /** The running browser, or a new one in place of one that is gone. */
  private async browser(): Promise<Browser> {
    if (this.closing.signal.aborted) throw faultOf('aborted', 'the rendering was stopped');
    const launched = (this.launched ??= launchBrowser(this.settings.chromium));
    const browser = await launched;
    if (browser.isAlive) return browser;
    if (this.launched === launched) this.launched = undefined;
    return this.browser();
  }
}
