import { Cookies } from '../downloader/cookies.js';
import { DownloadError, type ResponseHead } from '../downloader/faults.js';
import { withRenewals } from '../downloader/own-cookies.js';
import { digestOf } from '../model/fingerprint.js';
import type { KeyValueState } from '../model/job-state.js';
import type { DownloadRequest, QueuedRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import type { DownloaderMiddleware, Fetch, MiddlewareContext, SendOptions } from './middleware.js';

/** One session's cookies. */
interface Jar {
  readonly cookies: Cookies;
  /** Starts the keys of its saved cookies. */
  readonly prefix: string;
  /** Some have come from a server in this run, and not from an earlier crawl's page. */
  isLive: boolean;
}

/** Sends and keeps each session's cookies, which are saved in the job state. */
export class CookiesMiddleware implements DownloaderMiddleware<SendOptions> {
  /** Present until the latest cookies would survive a crash. */
  saving: Promise<void> | undefined;
  private readonly jars: Map<string | undefined, Jar> = new Map();
  private readonly saved: KeyValueState<string>;
  /** By prefix, until its session is next used. */
  private readonly resumed: Map<string, string[]> = new Map();

  constructor(private readonly context: MiddlewareContext) {
    this.saved = context.jobState.notes('cookies');
    for (const [key, value] of this.saved.entries()) {
      const prefix = key.slice(0, key.indexOf(' ') + 1);
      if (this.resumed.get(prefix)?.push(value) === undefined) this.resumed.set(prefix, [value]);
    }
  }

  async fetch(request: DownloadRequest, options: SendOptions, next: Fetch<SendOptions>): Promise<StoredResponse> {
    const jar = this.openJar(request.session);
    if (jar === undefined) return next(request, options);
    try {
      const response = await next(jar.cookies.attach(request), options);
      this.keepLive(jar, request.url, response);
      return response;
    } catch (error) {
      if (error instanceof DownloadError && error.fault.head !== null)
        this.keepLive(jar, request.url, error.fault.head);
      throw error;
    }
  }

  /** Takes the cookies of a stored response, unless they could replace live ones. */
  keepStored(response: StoredResponse, session: string | undefined): void {
    const jar = this.openJar(session);
    if (jar?.isLive === false) this.keep(jar, response.url, response);
  }

  /** The request's own headers, with what its redirects have done to the cookies among them. */
  renew({ url, headers, renewals }: QueuedRequest): QueuedRequest['headers'] {
    return renewals && this.context.settings.cookies ? withRenewals(headers, url, renewals) : headers;
  }

  /** All the cookies that a request would be sent with now, as one text. */
  describe(queued: QueuedRequest): string {
    const request = { ...queued, headers: this.renew(queued) };
    return joinCookies(this.openJar(queued.session)?.cookies.attach(request) ?? request);
  }

  /** Whether a cookie for the URL was first set at or after a moment. */
  hasOneSince(url: string, time: number, session: string | undefined): boolean {
    return this.openJar(session)?.cookies.hasOneSince(url, time) ?? false;
  }

  /** Whether a redirect has given a cookie for the URL a new value at or after a moment. */
  hasRenewalSince(url: string, time: number, session: string | undefined): boolean {
    return this.openJar(session)?.cookies.hasRenewalSince(url, time) ?? false;
  }

  private openJar(session: string | undefined): Jar | undefined {
    const known = this.jars.get(session);
    if (known !== undefined || !this.context.settings.cookies) return known;
    const prefix = session === undefined ? '' : `${digestOf(session)} `;
    const jar = { cookies: new Cookies(this.resumed.get(prefix)), prefix, isLive: this.resumed.delete(prefix) };
    this.jars.set(session, jar);
    return jar;
  }

  private keepLive(jar: Jar, url: string, head: ResponseHead): void {
    if (!this.keep(jar, url, head)) return;
    jar.isLive = true;
    const saving = (this.saving = this.context.jobState.written());
    // Each later write meets a failure too.
    saving.then(() => this.saving === saving && (this.saving = undefined)).catch(() => {});
  }

  private keep({ cookies, prefix }: Jar, url: string, head: ResponseHead): boolean {
    const changes = cookies.receive(url, head);
    for (const { key, value } of changes) this.saved.set(prefix + key, value ?? undefined);
    return changes.length > 0;
  }
}

/** Takes a request to which its session's cookies are attached. */
export function joinCookies({ headers, jar }: DownloadRequest): string {
  return (headers.cookie ?? '') + (jar?.join() ?? '');
}
