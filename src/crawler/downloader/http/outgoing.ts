import type { HttpRequest } from '../../../document/request/request.js';
import { ACCEPT_ENCODING, acceptable } from '../body/codings.js';
import { isForwarded, type ProxyServer } from '../connect/proxies.js';
import { proxyHeaders } from '../connect/tunnels.js';
import { faultOf } from '../faults.js';
import type { DownloadSettings } from '../settings.js';
import { basicAuthorization, isHeaderName, isHeaderValue } from './fields.js';

/** A request as it goes on the wire. */
export interface WireRequest {
  readonly method: string;
  /** The path and the query, or the whole URL for a proxy. */
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body: string | Uint8Array | null;
}

/** They describe one connection, and come along when headers are copied from a browser's tools. */
// prettier-ignore
const NOT_SENT: ReadonlySet<string> = new Set([
  'connection', 'content-length', 'expect', 'host', 'http2-settings', 'keep-alive', 'proxy-authorization',
  'proxy-connection', 'te', 'transfer-encoding', 'upgrade',
]);

/** A character up to U+00FF is a byte. Text with any other is sent as UTF-8. */
function toBytes(value: string): string {
  return /[^\0-\xff]/.test(value) ? Buffer.from(value).toString('latin1') : value;
}

function addHeaders(sent: Record<string, string>, given: Readonly<Record<string, string>>): Record<string, string> {
  for (const [name, value] of Object.entries(given)) {
    if (NOT_SENT.has(name)) continue;
    if (!isHeaderName(name))
      throw faultOf('bad-request', 'the name of one of its headers holds a character that is not allowed there');
    if (!isHeaderValue(value))
      throw faultOf('bad-request', `its ${name} header holds a line break or another control character`);
    sent[name] = name === 'accept-encoding' ? acceptable(value) : toBytes(value);
  }
  return sent;
}

/** What every request carries, unless it says otherwise. */
export function commonHeaders({ userAgent, headers }: DownloadSettings): Readonly<Record<string, string>> {
  const accept = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';
  return addHeaders({}, { 'user-agent': userAgent, accept, 'accept-encoding': ACCEPT_ENCODING, ...headers });
}

/** `url.search` is empty for a bare "?", which must be sent. */
function readPath({ href, protocol }: URL): string {
  const fragment = href.indexOf('#');
  return href.slice(href.indexOf('/', protocol.length + 2), fragment === -1 ? undefined : fragment);
}

export function buildWireRequest(
  url: URL,
  request: HttpRequest,
  common: WireRequest['headers'],
  proxy: ProxyServer | undefined,
): WireRequest {
  const { method, body } = request;
  if (!isHeaderName(method) || method === 'CONNECT')
    throw faultOf('bad-request', `${JSON.stringify(method)} is not a method that fetches a page`);
  const headers = addHeaders({ host: request.headers.host ?? url.host, ...common }, request.headers);
  const authorization = basicAuthorization(url);
  if (authorization !== undefined) headers.authorization ??= authorization;
  if (!isHeaderValue(headers.host)) throw faultOf('bad-request', 'its host header holds a control character');
  if (!isForwarded(url, proxy)) return { method, path: readPath(url), headers, body };
  return { method, path: url.origin + readPath(url), headers: { ...headers, ...proxyHeaders(proxy) }, body };
}
