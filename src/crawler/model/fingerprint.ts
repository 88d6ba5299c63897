import { createHmac, hash } from 'node:crypto';
import type { RenderOptions } from '../../document/request/render.js';
import { maskSecrets, maskWithTag } from '../../util/masking.js';
import { RecentMap } from '../../util/recent-map.js';
import { isCredentialHeader, isHarmlessHeader } from '../../util/secret-names.js';
import { canonicalUrl, originOf, splitUserInfo } from '../../util/urls.js';
import { compileNames, type DedupeRules, withoutParams } from './dedupe-rules.js';
import type { Login, QueuedRequest } from './queued-request.js';

/** 132 bits. */
const DIGEST_LENGTH = 22;
const RECENT_SECRETS = 64;
const NONE: readonly string[] = [];

export function digestOf(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, DIGEST_LENGTH);
}

/** How many times a request's redirects have already passed through its URL. */
export function countReturns(
  { url, redirectedFrom }: Pick<QueuedRequest, 'url' | 'redirectedFrom'>,
  normalize: (url: string) => string = canonicalUrl,
): number {
  if (redirectedFrom === undefined) return 0;
  const canonical = normalize(url);
  return redirectedFrom.filter((earlier) => normalize(earlier) === canonical).length;
}

/** Scripts read the fragment, and a page that was taken for one selector may lack what another waits for. */
function describeRendering(url: string, { waitFor = '', digest }: RenderOptions): string {
  return ` rendered ${new URL(url).hash} ${waitFor}${digest === undefined ? '' : `\n${digest}`}`;
}

/** The request's login, unless a redirect has led to another origin. */
export function findLogin({ url, login }: Pick<QueuedRequest, 'url' | 'login'>): Login | undefined {
  return login !== undefined && login.origin === originOf(url) ? login : undefined;
}

type Named = Pick<
  QueuedRequest,
  'method' | 'url' | 'body' | 'salt' | 'redirectedFrom' | 'render' | 'hop' | 'login' | 'variant' | 'data' | 'session'
> &
  Partial<Pick<QueuedRequest, 'headers'>>;

/** What a run that is under way knows of its requests. */
export interface RunContext {
  /** Numbers the credentials with which one request is made, from 0. */
  readonly slotOf?: (request: string, credential: string, data: string | undefined) => number;
  /** For a reparse of an import, whose requests' headers are not known: whether it has a fingerprint. */
  readonly isImported?: (fingerprint: string) => boolean;
}

/** Names a run's requests. With no rules it does so as format 1 did, in which every parameter counts, and no header. */
export class Fingerprints {
  private readonly ignoresParam: ((field: string) => boolean) | undefined;
  readonly ignoresHeader: (name: string) => boolean;
  /** Most requests of a run have the same few headers. */
  private readonly recentSecrets: RecentMap<string> = new RecentMap(RECENT_SECRETS);

  constructor(
    private readonly secret: Uint8Array,
    readonly rules?: DedupeRules,
    private readonly context?: RunContext,
  ) {
    this.ignoresParam = rules && compileNames(rules.ignoreParams);
    this.ignoresHeader = rules === undefined ? (): boolean => true : compileNames(rules.ignoreHeaders);
  }

  withRules(rules: DedupeRules | undefined, context?: RunContext): Fingerprints {
    return new Fingerprints(this.secret, rules, { ...this.context, ...context });
  }

  /** One spelling for the URLs that this run takes for one. */
  readonly normalize = (url: string): string =>
    this.ignoresParam === undefined ? canonicalUrl(url) : withoutParams(canonicalUrl(url), this.ignoresParam);

  /** A redirect back to a URL that it came through has another fingerprint. */
  ofRequest(request: Named, variant: string | undefined = this.nameVariant(request)): string {
    const fingerprint = this.ofSpelling(request, variant);
    const has = this.context?.isImported;
    if (has === undefined || maskSecrets(request.url) === request.url || has(fingerprint)) return fingerprint;
    // An archive that weir has written has the page under its masked URL.
    const masked = [maskWithTag(request.url), maskSecrets(request.url)];
    return masked.map((url) => this.ofSpelling({ ...request, url }, variant)).find(has) ?? fingerprint;
  }

  private ofSpelling(request: Named, variant: string | undefined): string {
    const own = request.hop?.own === undefined ? '' : ` ${request.hop.own}`;
    const returns = countReturns(request, this.normalize);
    const rendering = request.render === undefined ? '' : describeRendering(request.url, this.conceal(request.render));
    return digestOf(`${this.describeRequest(request)} ${returns}${rendering}${own}${variant ? `\n${variant}` : ''}`);
  }

  /**
   * Tells apart the requests that differ only in who asks, or for what form of the page. A credential stands as its slot,
   * so that a renewed one gives the same name. Whatever else makes one client another belongs here.
   */
  nameVariant(request: Named): string | undefined {
    const { headers = {}, variant: given, session } = request;
    const names = this.countedNames(headers);
    if (given !== undefined || (names.length === 0 && session === undefined)) return given;
    const lines = names.map((name) => {
      const value = headers[name];
      if (isCredentialHeader(name, value)) return name;
      return `${name}: ${isHarmlessHeader(name) ? value : this.ofRepeatedSecret(value)}`;
    });
    // No header's name has a space.
    if (session !== undefined) lines.push(`in session ${this.ofRepeatedSecret(session)}`);
    const text = lines.join('\n');
    const credential = this.digestCredentials(request);
    const slot =
      credential &&
      this.context?.slotOf?.(digestOf(`${this.describeRequest(request)}\n${text}`), credential, request.data);
    const variant = digestOf(`${text}\n${slot ?? 0}`);
    const has = this.context?.isImported;
    return has?.(this.ofRequest(request, '')) === true && !has(this.ofRequest(request, variant)) ? undefined : variant;
  }

  /** Options that give the same fingerprint, and are fit to be kept. */
  conceal(render: RenderOptions): RenderOptions {
    const { waitFor, actions = [], capture, screenshot } = render;
    if (actions.length === 0 && capture === undefined && screenshot === undefined) return render;
    return { waitFor, digest: this.ofRepeatedSecret(JSON.stringify([actions, capture, screenshot])) };
  }

  /** Stands for the values of a request's credential headers, if it has any. */
  digestCredentials({ headers = {} }: Named): string | undefined {
    const names = this.countedNames(headers).filter((name) => isCredentialHeader(name, headers[name]));
    return names.length === 0 ? undefined : this.ofRepeatedSecret(JSON.stringify(names.map((name) => headers[name])));
  }

  /** The names of the headers that make a request another, in order. */
  countedNames(headers: QueuedRequest['headers']): readonly string[] {
    let names: string[] | undefined;
    for (const name in headers) if (!this.ignoresHeader(name)) (names ??= []).push(name);
    return names?.sort() ?? NONE;
  }

  /** The request with a `login` in place of the user name and password in its URL. */
  withLogin(request: QueuedRequest): QueuedRequest {
    const [userInfo, url] = splitUserInfo(request.url);
    if (userInfo === undefined) return request;
    return { ...request, url, login: { origin: originOf(url), id: this.ofSecret(userInfo).slice(0, DIGEST_LENGTH) } };
  }

  /** Keyed, so that a fingerprint in a shared cache can't confirm a guessed password. */
  ofSecret(value: string | Uint8Array): string {
    return createHmac('sha256', this.secret).update(value).digest('base64url');
  }

  /** A short `ofSecret`, for a text that many requests share. */
  ofRepeatedSecret(text: string): string {
    let digest = this.recentSecrets.get(text);
    if (digest === undefined) this.recentSecrets.set(text, (digest = this.ofSecret(text).slice(0, DIGEST_LENGTH)));
    return digest;
  }

  private describeRequest(request: Named): string {
    const { method, url, body, salt = '' } = request;
    const content = body === null || body.length === 0 ? '' : this.ofSecret(body);
    return `${method} ${this.normalize(url)} ${content} ${salt}${findLogin(request)?.id ?? ''}`;
  }
}
