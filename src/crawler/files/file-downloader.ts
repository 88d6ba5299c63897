/** Takes a request for a file through its retries and redirects. It is all done within the commit of one page. */
import PQueue from 'p-queue';
import { buildReferer, type Referrer } from '../../document/request/referrer.js';
import { isSuccess } from '../../document/request/statuses.js';
import { hostOf, originOf, splitUserInfo } from '../../util/urls.js';
import type { DownloadChain } from '../middleware/chain.js';
import { waitOutRetries } from '../middleware/lookahead.js';
import { buildRedirect, readLocation } from '../middleware/redirect/redirects.js';
import { FetchError } from '../model/errors.js';
import { digestOf } from '../model/fingerprint.js';
import type { Claim } from '../model/job-state.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { headerOf, type StoredResponse } from '../model/response.js';
import type { Scheduler } from '../scheduler/scheduler.js';
import type { Settings } from '../spider/settings.js';
import type { FileValidators } from './file-records.js';

/** Some of a host's files may be waiting for a retry. */
const FILES_PER_LEASE = 4;

export interface FileNetwork {
  readonly chain: DownloadChain;
  readonly scheduler: Scheduler;
}

/** The page whose item names a file. */
export interface FileOwner extends Referrer {
  readonly claim: Claim;
}

type NamedRequest = Pick<Claim, 'request' | 'fingerprint'>;

function digestPath(url: string): string {
  return digestOf(url.split('?', 1)[0]);
}

/** A signed URL has a new query each time, which only a tag can see past. */
export function readValidators(response: StoredResponse): FileValidators {
  const [etag, modified] = [headerOf(response, 'etag'), headerOf(response, 'last-modified')];
  return {
    etag: etag === undefined ? undefined : [etag, digestPath(response.url)],
    lastModified: modified === undefined ? undefined : [modified, digestOf(response.url)],
  };
}

function buildConditions({ etag, lastModified }: FileValidators, given: string): Record<string, string> {
  const [, url] = splitUserInfo(given);
  if (etag?.[1] === digestPath(url)) return { 'if-none-match': etag[0] };
  return lastModified?.[1] === digestOf(url) ? { 'if-modified-since': lastModified[0] } : {};
}

export class FileDownloader {
  /** Files wait here in order, so that the first pages are the first to be committed. */
  private readonly byHost: Map<string, PQueue> = new Map();

  /** `folder` takes the files that are too large for memory. */
  constructor(
    private readonly network: FileNetwork,
    private readonly settings: Settings,
    private readonly folder: string,
  ) {}

  /** Gives a 2xx response, or a 304 to the validators. It throws a `FetchError`, or `Postponed` if the run stops. */
  fetch(asked: NamedRequest, owner: FileOwner, validators: FileValidators): Promise<StoredResponse> {
    const host = hostOf(asked.request.url);
    let queue = this.byHost.get(host);
    if (queue === undefined) {
      this.byHost.set(host, (queue = new PQueue({ concurrency: this.settings.perHost * FILES_PER_LEASE })));
      queue.on('idle', () => this.byHost.delete(host));
    }
    return queue.add(() => this.followRedirects(asked, owner, validators));
  }

  private async followRedirects(
    { request: first, fingerprint }: NamedRequest,
    owner: FileOwner,
    validators: FileValidators,
  ): Promise<StoredResponse> {
    for (let request: QueuedRequest = { ...first, fileFolder: this.folder }; ;) {
      const conditions = buildConditions(validators, request.url);
      const headers = { ...this.buildHeaders(request, owner), ...request.headers, ...conditions };
      const claim = { ...this.buildClaim({ ...request, headers }, owner), fingerprint };
      const response = await waitOutRetries(this.network, () => this.network.chain.fetch(claim));
      const { status } = response;
      const hasFile = isSuccess(status) && status !== 204;
      if (hasFile || (status === 304 && Object.keys(conditions).length > 0)) return response;
      const location = readLocation(response);
      if (location === undefined) throw FetchError.ofStatus(status);
      request = buildRedirect({ ...claim, request }, location.href, response);
    }
  }

  /** With an Accept header for pages, image hosts answer with a page. */
  private buildHeaders({ url, redirectedFrom = [] }: QueuedRequest, owner: FileOwner): Record<string, string> {
    const { referer: sendsReferer, headers } = this.settings;
    const referer = sendsReferer && !('referer' in headers) ? buildReferer(owner, [...redirectedFrom, url]) : undefined;
    return { accept: '*/*', 'accept-encoding': 'identity', ...(referer === undefined ? {} : { referer }) };
  }

  /** As in a browser, a page's user name and password hold for the files at its origin. */
  private buildClaim(request: QueuedRequest, { claim }: FileOwner): Claim {
    const [own, url] = splitUserInfo(request.url);
    const [inherited] = originOf(url) === originOf(claim.request.url) ? splitUserInfo(claim.address ?? '') : [];
    const userInfo = own ?? inherited;
    const address = userInfo === undefined ? undefined : url.replace('//', () => `//${userInfo}@`);
    return { ...claim, request: { ...request, url }, address, parent: undefined, failedTries: 0 };
  }
}
