import { STATUS_CODES } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CDPSession } from 'playwright-core';
import { asBuffer } from '../../../document/encoding/bytes.js';
import { withLowerCaseNames } from '../../../document/request/request.js';
import { isSuccess, isTransient } from '../../../document/request/statuses.js';
import { parseRobots, type Robots } from '../../../document/robots/robots.js';
import { canonicalUrl, originOf, splitUserInfo } from '../../../util/urls.js';
import type { DownloadRequest } from '../../model/queued-request.js';
import { headerOf } from '../../model/response.js';
import { faultOf } from '../faults.js';
import { isRedirect } from '../location.js';
import type { DownloaderSettings } from '../settings.js';
import { readHtml, type TabResponse, toTabDocument } from './documents.js';
import { type RenderNotices, shortened } from './notices.js';
import type { SubRequests } from './sub-requests.js';
import { asBytes } from './tab-cookies.js';

/** The part of DevTools' `Fetch.requestPaused` that is used here. */
interface Paused {
  readonly requestId: string;
  readonly networkId?: string;
  readonly redirectedRequestId?: string;
  readonly frameId: string;
  readonly resourceType: string;
  readonly request: {
    readonly url: string;
    readonly method: string;
    readonly headers: Record<string, string>;
    readonly hasPostData?: boolean;
    readonly postDataEntries?: readonly { readonly bytes?: string }[];
  };
}

export interface InterceptionParts {
  readonly session: CDPSession;
  readonly mainFrame: string;
  readonly settings: DownloaderSettings;
  readonly page: DownloadRequest;
  /** What the browser gets for the page itself. */
  readonly document: TabResponse;
  readonly subRequests: SubRequests;
  readonly notices: RenderNotices;
}

/** A page may be built from these, so their failures are told of. */
const VITAL_TYPES: ReadonlySet<string> = new Set(['Script', 'XHR', 'Fetch', 'Document']);
/** No page needs these, and a prefetch would obey neither robots.txt nor the host's delay. */
const NEEDLESS_TYPES: ReadonlySet<string> = new Set(['Prefetch', 'Ping', 'CSPViolationReport', 'Manifest']);
/** The body is whole and expanded, and the browser has no connection to upgrade. */
const TRANSPORT_HEADER = /^(?:content-(?:encoding|length)|transfer-encoding|alt-svc)$/;

/** The page's word of a navigation may come just after the browser's request. */
const ANNOUNCEMENT_MS = 50;

/** To a navigation, this means "stay where you are". */
const NO_CONTENT: TabResponse = { status: 204, headers: [], body: new Uint8Array() };
/** Pages often swap an image that fails for a placeholder, which would lose its URL. */
const BLANK_IMAGE: TabResponse = {
  status: 200,
  headers: [
    ['content-type', 'image/svg+xml'],
    ['access-control-allow-origin', '*'],
  ],
  body: Buffer.from('<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'),
};

function normalizeUrl(url: string): string {
  return canonicalUrl(splitUserInfo(url)[1]);
}

function classifyRequest({ resourceType }: Paused, headers: Readonly<Record<string, string | undefined>>): string {
  if (/prefetch/.test(headers['sec-purpose'] ?? headers.purpose ?? '')) return 'Prefetch';
  if (resourceType === 'Other' && headers.accept?.startsWith('image/')) return 'Image';
  if (resourceType === 'XHR' && headers.accept === 'text/event-stream') return 'EventSource';
  return resourceType === 'TextTrack' ? 'Media' : resourceType;
}

/** Gives nothing for a stream or a file, which the browser doesn't hand over. */
function readPostData({ hasPostData, postDataEntries: entries = [] }: Paused['request']): Buffer | null | undefined {
  if (entries.length === 0) return hasPostData === true ? undefined : null;
  const pieces = entries.flatMap(({ bytes }) => (bytes === undefined ? [] : Buffer.from(bytes, 'base64')));
  return pieces.length === entries.length ? Buffer.concat(pieces) : undefined;
}

/** Answers each request of a tab. What it doesn't see fails, because the browser has no network. */
export class Interception {
  /** Set once actions begin. From then on the tab itself goes to the pages of its origin that robots.txt allows. */
  isActing: boolean = false;
  hasNavigated: boolean = false;
  /** That of the page to which an action has led, if it is an error. */
  errorStatus: number | undefined;
  encoding: string | undefined;
  /** The least time between two requests for the host's pages. */
  readonly delayMs: number;
  private readonly robots: Robots | undefined;
  /** The URL of a meta refresh that is not followed. */
  private unwanted: string | undefined;
  private hasServedPage: boolean = false;
  /** The page says where it wants to go, and the browser asks for that. A download only does the second. */
  private wanted: string | undefined;
  private readonly refused: Set<string> = new Set();
  /** The vital requests that may yet fail in the browser, as by CORS. */
  private readonly unfinished: Map<string, string> = new Map();

  /** What withdraws each download that is open, by the browser's id for its request. */
  private readonly withdrawals: Map<string | undefined, AbortController> = new Map();

  constructor(private readonly parts: InterceptionParts) {
    const { page, settings } = parts;
    this.robots = page.robots === undefined ? undefined : parseRobots(Buffer.from(page.robots, 'base64'));
    this.delayMs = Math.max(settings.delayMs, this.robots?.crawlDelayMs(settings.userAgent) ?? 0);
  }

  /** Where the page has tried to go. The engine takes it there, as for a redirect. */
  get destination(): string | undefined {
    const { wanted } = this;
    return wanted !== undefined && this.refused.has(normalizeUrl(wanted)) ? wanted : undefined;
  }

  async start(onError: (error: unknown) => void): Promise<void> {
    const { session, mainFrame, notices } = this.parts;
    session.on('Fetch.requestPaused', (paused) => void this.answer(paused).catch(onError));
    session.on('Page.frameRequestedNavigation', ({ frameId, url, reason, disposition }) => {
      const isOwn = frameId === mainFrame && disposition === 'currentTab' && this.destination === undefined;
      if (isOwn && this.follows(url, reason)) [this.wanted, this.unwanted] = [url, undefined];
      else if (isOwn) this.unwanted = normalizeUrl(url);
    });
    session.on('Page.windowOpen', ({ url }) => {
      if (this.isActing) notices.add('window', `a new window for ${shortened(url)} was not opened`);
    });
    session.on('Network.requestWillBeSent', ({ requestId, type = '', request, frameId }) => {
      const isNavigation = type === 'Document' && frameId === mainFrame;
      if (VITAL_TYPES.has(type) && !isNavigation) this.unfinished.set(requestId, request.url);
    });
    session.on('Network.loadingFinished', ({ requestId }) => this.unfinished.delete(requestId));
    session.on('Network.loadingFailed', ({ requestId, canceled, errorText, blockedReason, corsErrorStatus }) => {
      this.withdrawals.get(requestId)?.abort();
      const url = this.unfinished.get(requestId);
      const cause = corsErrorStatus === undefined ? (blockedReason ?? errorText) : 'CORS';
      if (this.unfinished.delete(requestId) && canceled !== true && errorText !== 'net::ERR_BLOCKED_BY_CLIENT')
        notices.add('request', `${shortened(url ?? '')}: the browser refused it (${cause})`);
    });
    session.on('Network.webSocketCreated', ({ url }) =>
      notices.add('request', `${shortened(url)}: WebSockets are off`),
    );
    await Promise.all([session.send('Network.enable'), session.send('Fetch.enable')]);
  }

  private async answer(paused: Paused): Promise<void> {
    const { settings, mainFrame, subRequests, notices } = this.parts;
    const { url, method } = paused.request;
    const headers = this.readHeaders(paused);
    const kind = classifyRequest(paused, headers);
    const respond = (response?: TabResponse): Promise<void> => this.respond(paused, response);
    if (kind === 'Document' && paused.frameId === mainFrame)
      return this.isActing ? this.navigate(paused, headers) : respond(this.navigation(paused));
    if (settings.renderBlock.some((blocked) => blocked === kind.toLowerCase()) || NEEDLESS_TYPES.has(kind))
      return respond(kind === 'Image' ? BLANK_IMAGE : undefined);
    const body = readPostData(paused.request);
    if (kind !== 'EventSource' && body !== undefined) {
      const withdrawal = new AbortController();
      this.withdrawals.set(paused.networkId, withdrawal);
      const request = {
        url,
        method,
        headers,
        body,
        isVital: VITAL_TYPES.has(kind),
        isOfAction: this.isActing,
        withdrawn: withdrawal.signal,
      };
      return subRequests.serve(request, respond);
    }
    notices.add('request', `${shortened(url)}: ${body === undefined ? 'streamed uploads' : 'event streams'} are off`);
    // This stops an event stream from asking again.
    return respond(body === undefined ? undefined : NO_CONTENT);
  }

  private readHeaders({ request }: Paused): Record<string, string> {
    const { settings, page } = this.parts;
    const { cookie, ...others }: Partial<Record<string, string>> = withLowerCaseNames(request.headers);
    const own = originOf(request.url) === originOf(page.url) ? page.headers.cookie : undefined;
    const sent = settings.cookies ? cookie && asBytes(cookie) : own;
    return { ...others, ...(sent ? { cookie: sent } : {}) } as Record<string, string>;
  }

  private navigation({ request: { url, method } }: Paused): TabResponse {
    const { document, notices } = this.parts;
    if (!this.hasServedPage) {
      this.hasServedPage = true;
      // The browser would show a page of its own for some statuses.
      return { ...document, status: 200 };
    }
    if (method !== 'GET') notices.add('form', `a script's ${method} to ${shortened(url)} was not sent`);
    else this.refused.add(normalizeUrl(url));
    return NO_CONTENT;
  }

  /** Where an action leads. Any page that the tab may not load is left to the engine, as for a redirect. */
  private async navigate(paused: Paused, headers: Record<string, string>): Promise<void> {
    const { page, settings, subRequests, notices } = this.parts;
    const { url, method } = paused.request;
    const isWanted = (): boolean => this.wanted !== undefined && normalizeUrl(this.wanted) === normalizeUrl(url);
    if (!isWanted() && paused.redirectedRequestId === undefined) await sleep(ANNOUNCEMENT_MS);
    if (this.unwanted === normalizeUrl(url)) return this.respond(paused, NO_CONTENT);
    const isAtHome = originOf(url) === originOf(page.url);
    const isAllowed = isAtHome && this.robots?.allows(url, settings.userAgent) !== false;
    const body = readPostData(paused.request);
    if (!isAllowed && method === 'GET') {
      if (!isWanted()) this.wanted = url;
      return this.respond(paused, this.navigation(paused));
    }
    const what = `an action led to a ${method} to ${shortened(url)}`;
    if (!isAllowed || body === undefined) {
      const why = isAllowed ? 'it has a file' : isAtHome ? 'robots.txt disallows it' : 'it is for another origin';
      throw faultOf('action', `${what}, which was not sent, since ${why}`);
    }
    this.hasNavigated = true;
    // The page that it leads to shows its failure.
    const request = {
      url,
      method,
      headers,
      body,
      isVital: true,
      isOfAction: false,
      withdrawn: new AbortController().signal,
    };
    return subRequests.serve(request, (response) => {
      if (response === undefined || isTransient(response.status))
        throw faultOf('sub-request', `${what}, which failed${response ? ` with HTTP ${response.status}` : ''}`);
      if (isRedirect(response) || response.status === 204) return this.respond(paused, response);
      const isAttachment = /^\s*attachment/i.test(headerOf(response, 'content-disposition') ?? '');
      const decoded = isAttachment ? undefined : readHtml(response, settings);
      if (!isSuccess(response.status)) this.errorStatus = response.status;
      else if (decoded === undefined)
        notices.add('window', `${shortened(url)} is a file, which capture or page.download() can keep`);
      this.encoding = decoded?.urlEncoding ?? this.encoding;
      return this.respond(paused, decoded ? { ...toTabDocument(response, decoded), status: 200 } : NO_CONTENT);
    });
  }

  private follows(url: string, reason: string): boolean {
    const { settings, page, document } = this.parts;
    const isReload = normalizeUrl(url) === normalizeUrl(page.url);
    const isUnwantedRefresh = reason.endsWith('Refresh') && (isReload || !settings.metaRefresh);
    // An error page that leaves for the home page is still an error.
    return isSuccess(document.status) && !isUnwantedRefresh;
  }

  private async respond({ requestId, networkId = '' }: Paused, response: TabResponse | undefined): Promise<void> {
    const { session } = this.parts;
    this.withdrawals.delete(networkId);
    if (response === undefined || response.status >= 400) this.unfinished.delete(networkId);
    const lines = response?.headers.filter(([name]) => !TRANSPORT_HEADER.test(name)).map((pair) => pair.join(': '));
    const sent =
      response === undefined
        ? session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' })
        : session.send('Fetch.fulfillRequest', {
            requestId,
            responseCode: response.status,
            responsePhrase: STATUS_CODES[response.status] ?? 'Unknown',
            binaryResponseHeaders: Buffer.from(lines?.join('\0') ?? '', 'latin1').toString('base64'),
            body: asBuffer(response.body).toString('base64'),
          });
    // The page may have cancelled the request, or be gone. If not, it must not be left waiting.
    await sent.catch(() => session.send('Fetch.failRequest', { requestId, errorReason: 'Failed' })).catch(() => {});
  }
}
