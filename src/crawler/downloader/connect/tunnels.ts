/** Asks a proxy, on a socket that is open to it, for a way through to a server. */
import { on } from 'node:events';
import { createRequire } from 'node:module';
import type { Socket } from 'node:net';
import type * as Socks from 'socks';
import { percentDecoded } from '../../../util/percent-decode.js';
import { blameProxy, causeOf, DownloadError, faultOf } from '../faults.js';
import { basicAuthorization } from '../http/fields.js';
import { HeadReader } from '../http/head-reader.js';
import { formatAuthority, type Endpoint } from './addresses.js';
import type { ProxyServer } from './proxies.js';

export function proxyHeaders({ url }: ProxyServer): Record<string, string> {
  const authorization = basicAuthorization(url);
  return authorization === undefined ? {} : { 'proxy-authorization': authorization };
}

export function credentialsRefused(proxy: ProxyServer): DownloadError {
  const problem = proxy.url.username === '' ? 'wants a user name and password' : 'refused the user name and password';
  return blameProxy(faultOf('proxy-refused', `the proxy at ${formatAuthority(proxy)} ${problem}`));
}

function noWayThrough(proxy: ProxyServer, target: Endpoint, cause: string, isForbidden = false): DownloadError {
  const message = `the proxy at ${formatAuthority(proxy)} did not connect to ${formatAuthority(target)}: ${cause}`;
  return faultOf(isForbidden ? 'proxy-refused' : 'proxy', message);
}

async function statusOfAnswer(socket: Socket): Promise<number> {
  const reader = new HeadReader();
  const options = { close: ['close'], signal: undefined };
  for await (const [bytes] of on(socket, 'data', options) as AsyncIterable<[Buffer]>) {
    const head = reader.take(bytes);
    if (head !== undefined) return head.status;
  }
  throw new Error('it closed the connection');
}

export async function httpTunnel(socket: Socket, proxy: ProxyServer, target: Endpoint): Promise<void> {
  const authority = formatAuthority(target);
  const lines = Object.entries({ host: authority, ...proxyHeaders(proxy) }).map((header) => header.join(': '));
  socket.write([`CONNECT ${authority} HTTP/1.1`, ...lines, '\r\n'].join('\r\n'));
  const status = await statusOfAnswer(socket).catch((error: unknown) => {
    throw noWayThrough(proxy, target, causeOf(error));
  });
  if (status === 407) throw credentialsRefused(proxy);
  const isForbidden = status < 500 && status !== 408 && status !== 429;
  if (status >= 300) throw noWayThrough(proxy, target, `HTTP ${status}`, isForbidden);
}

export async function socksTunnel(socket: Socket, proxy: ProxyServer, target: Endpoint, ms: number): Promise<void> {
  const { SocksClient } = createRequire(import.meta.url)('socks') as typeof Socks;
  const { protocol, username, password } = proxy.url;
  try {
    if (socket.destroyed) throw new Error('it closed the connection');
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      destination: target,
      timeout: ms,
      proxy: {
        host: proxy.host,
        port: proxy.port,
        type: protocol.startsWith('socks4') ? 4 : 5,
        userId: percentDecoded(username).toString(),
        password: percentDecoded(password).toString(),
      },
    });
  } catch (error) {
    // The library's error holds the password, so only its words are kept.
    const cause = causeOf(error);
    if (/authentication/i.test(cause)) throw credentialsRefused(proxy);
    throw noWayThrough(proxy, target, cause, cause.includes('NotAllowed'));
  }
}
