import { RecentMap } from '../../util/recent-map.js';
import { isCredentialHeader } from '../../util/secret-names.js';
import { hostnameOf, hostOf, originOf } from '../../util/urls.js';
import { endpointOf } from '../downloader/connect/addresses.js';
import { HostList } from '../downloader/connect/host-list.js';
import { Postponed } from '../model/errors.js';
import { digestOf } from '../model/fingerprint.js';
import type { KeyValueState } from '../model/job-state.js';
import type { DownloadRequest, QueuedRequest } from '../model/queued-request.js';
import type { StoredResponse } from '../model/response.js';
import { SavedSet } from '../model/saved-set.js';
import type { DownloaderMiddleware, Fetch, MiddlewareContext, SendOptions } from './middleware.js';

const RECENT_ORIGINS = 1024;

type Headers = QueuedRequest['headers'];

/** Keeps the credentials of the `headers` setting and of middleware to the origins that they are meant for. */
export class CredentialsMiddleware implements DownloaderMiddleware<SendOptions> {
  /** The origins that get credentials. One such as `https://*.example.com` holds for links, and not for redirects. */
  private readonly origins: SavedSet;
  /** The names of the headers that middleware has given to those origins. */
  private readonly givenNames: KeyValueState<boolean>;
  /** A digest of each such header's value since the process began, or `null` if the value has varied. */
  private readonly givenValues: Map<string, string | null> = new Map();
  private readonly foreignValues: RecentMap<string> = new RecentMap(RECENT_ORIGINS);
  private readonly listed: HostList;
  private readonly configured: readonly (readonly [name: string, value: string])[];
  private readonly reported: Set<string> = new Set();
  /** A crawl of format 1 noted the names of its start hosts, and not their origins. */
  private readonly namedHosts: KeyValueState<boolean> | undefined;
  /** The origins at those hosts that a request has asked for itself, and not by a redirect. */
  private readonly namedOrigins: Set<string> = new Set();
  private lastStart: string = '';

  /** `domains` are the hostnames of `allowedDomains`. */
  constructor(
    private readonly context: MiddlewareContext,
    private readonly domains: readonly string[],
  ) {
    const { jobState, settings } = context;
    this.origins = new SavedSet(jobState.notes('origins'));
    this.givenNames = jobState.notes('credentials');
    this.listed = new HostList(settings.credentialHosts);
    this.configured = Object.entries(settings.headers).filter(([name, value]) => isCredentialHeader(name, value));
    const [anyOrigin] = jobState.notes('origins').entries();
    this.namedHosts = anyOrigin === undefined && jobState.pending > 0 ? jobState.notes('named') : undefined;
  }

  /** Credentials are meant for a start request's origin, and for the rest of its entry in `allowedDomains`. */
  addStart(url: string): void {
    const origin = originOf(url);
    if (origin === this.lastStart) return;
    this.lastStart = origin;
    for (const each of [origin, ...this.listWildcards(url)]) this.origins.add(each);
  }

  /** Call before anything is sent for a request, its robots.txt included. */
  admit({ url, redirectedFrom }: QueuedRequest): void {
    const first = redirectedFrom?.[0] ?? url;
    if (this.namedHosts?.get(hostnameOf(first)) === true) this.namedOrigins.add(originOf(first));
    if (this.domains.length === 0 || redirectedFrom !== undefined) return;
    const origin = originOf(url);
    if (origin === this.lastStart || this.has(origin)) return;
    if (this.listWildcards(url).some((wildcard) => this.has(wildcard))) this.origins.add(origin);
  }

  /** Adds the credentials of the `headers` setting, if they are meant for the request's origin. */
  fetch(request: DownloadRequest, options: SendOptions, next: Fetch<SendOptions>): Promise<StoredResponse> {
    if (this.configured.length === 0) return next(request, options);
    const { url, headers } = request;
    if (this.includes(url))
      return next({ ...request, headers: { ...Object.fromEntries(this.configured), ...headers } }, options);
    for (const [name] of this.configured) if (!(name in headers)) this.report(name, 'the headers setting', url);
    return next(request, options);
  }

  /**
   * The headers that a middleware passes on, less each credential that it has added for an origin that isn't meant to
   * have it. A middleware that has read the URL, and gives this origin a value of its own, does mean it to.
   */
  filterAdded(url: string, before: Headers, after: Headers, hasReadUrl: boolean): Headers {
    let headers = after;
    for (const [name, value] of Object.entries(after)) {
      if (value === before[name] || !isCredentialHeader(name, value)) continue;
      const digest = digestOf(value);
      if (this.includes(url)) this.noteGiven(name, digest);
      else if (!hasReadUrl || !this.isOwnValue(url, name, digest)) {
        const { [name]: _, ...rest } = headers;
        headers = Object.hasOwn(before, name) ? { ...rest, [name]: before[name] } : rest;
        this.report(name, 'middleware', url);
      }
    }
    return headers;
  }

  includes(url: string): boolean {
    const origin = originOf(url);
    return this.has(origin) || this.namedOrigins.has(origin) || this.listed.has(endpointOf(new URL(url)));
  }

  /** What may go to a host over http may go to it over https. */
  private has(origin: string): boolean {
    return this.origins.has(origin) || this.origins.has(origin.replace('https:', 'http:'));
  }

  private listWildcards(url: string): string[] {
    const hostname = hostnameOf(url);
    const port = hostOf(url).slice(hostname.length);
    return this.domains
      .filter((domain) => hostname === domain || hostname.endsWith(`.${domain}`))
      .map((domain) => `${url.slice(0, url.indexOf(':'))}://*.${domain}${port}`);
  }

  private noteGiven(name: string, digest: string): void {
    const earlier = this.givenValues.get(name);
    if (earlier === undefined) this.givenNames.set(name, true);
    this.givenValues.set(name, earlier === undefined || earlier === digest ? digest : null);
  }

  /** A token that gets renewed can't be told from another origin's own, so both must have stayed the same. */
  private isOwnValue(url: string, name: string, digest: string): boolean {
    if (this.givenNames.get(name) !== true) return true;
    if ((this.givenValues.get(name) ?? digest) === digest) return false;
    const key = `${originOf(url)} ${name}`;
    const first = this.foreignValues.get(key);
    if (first !== undefined) return first === digest;
    // A second try shows whether the middleware makes a new token each time.
    this.foreignValues.set(key, digest);
    throw new Postponed();
  }

  private report(name: string, source: string, url: string): void {
    if (this.reported.has(name)) return;
    this.reported.add(name);
    this.context.signals.emit(
      'note',
      `The ${name} header of ${source} is not sent to ${originOf(url)}, or to other origins that no start request has. ` +
        'If it is meant for one, add that host to credentialHosts.',
    );
  }
}
