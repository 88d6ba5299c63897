/** Who may ask the server, and what the browser may do with its answers. */
import { readFileSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';

const APP_POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; frame-src 'self'; " +
  "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

/** The frame shares the app's origin so that the app can fill it. It runs no script, and so can't make use of that. */
export const FRAME_POLICY =
  "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'; " +
  'sandbox allow-same-origin';

export const COMMON_HEADERS: Readonly<Record<string, string>> = {
  'cache-control': 'no-store',
  'content-security-policy': APP_POLICY,
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-dns-prefetch-control': 'off',
};

const peers: WeakMap<Socket, number | undefined> = new WeakMap();

/** The user at the other end of a loopback connection. Only Linux tells, in proc_net(5). */
function findPeerUser({ localPort = 0, remotePort = 0 }: Socket): number | undefined {
  const [from, to] = [remotePort, localPort].map((port) => port.toString(16).toUpperCase().padStart(4, '0'));
  const row = new RegExp(`^ *\\d+: \\w+:${from} \\w*(?:0100007F|7F000001):${to}(?: +\\S+){4} +(\\d+) `, 'm');
  // An IPv6 socket can reach an IPv4 address.
  for (const table of ['/proc/net/tcp', '/proc/net/tcp6']) {
    try {
      const user = row.exec(readFileSync(table, 'latin1'))?.[1];
      if (user !== undefined) return Number(user);
    } catch {
      continue;
    }
  }
  return undefined;
}

/** The store's files are its owner's alone, and loopback is open to every user of the machine. */
function isOtherUser(socket: Socket): boolean {
  if (!peers.has(socket)) peers.set(socket, findPeerUser(socket));
  return ![undefined, 0, process.getuid?.()].includes(peers.get(socket));
}

export function findRefusal({
  method,
  headers,
  socket,
}: IncomingMessage): { status: 403 | 405; reason: string } | undefined {
  const own = `127.0.0.1:${socket.localPort}`;
  const { host = '', origin, 'sec-fetch-site': site = 'none' } = headers;
  // Another name can be pointed at 127.0.0.1 by whoever owns it, whose pages could then read the answers.
  if (![own, `localhost:${socket.localPort}`].includes(host.includes(':') ? host : `${host}:80`))
    return { status: 403, reason: `The inspector answers only as http://${own}/.` };
  if ((origin !== undefined && origin !== `http://${host}`) || (site !== 'none' && site !== 'same-origin'))
    return {
      status: 403,
      reason: 'The inspector takes no request from another site. Paste its address into a new tab.',
    };
  if (isOtherUser(socket)) return { status: 403, reason: 'The inspector answers only the user who started it.' };
  return method === 'GET' || method === 'HEAD' ? undefined : { status: 405, reason: 'The inspector only reads.' };
}
