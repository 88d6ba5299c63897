/** Loopback servers that say exactly what a test tells them to, and last for one test. */
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { onTestFinished } from 'vitest';
import { describeNeeding } from '../../../support/needs.js';

/** Strings hold one character per byte. */
export const bytes = (...parts) =>
  Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)));

export const respond = (body, headers = '', status = '200 OK') =>
  bytes(`HTTP/1.1 ${status}\r\n${headers}Content-Length: ${body.length}\r\n\r\n`, body);

export async function listen(server, host = '127.0.0.1') {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { port: server.address().port, sockets };
}

/** Calls `answer(socket, request, index)` for each whole request. */
export async function rawServer(answer, { secure, host = '127.0.0.1' } = {}) {
  const requests = [];
  const onSocket = (socket) => {
    let pending = '';
    socket.setNoDelay().on('error', () => {});
    socket.on('data', (data) => {
      pending += data.toString('latin1');
      const end = pending.indexOf('\r\n\r\n');
      if (end === -1 || pending.length < end + 4 + Number(/^content-length: (\d+)/im.exec(pending)?.[1] ?? 0)) return;
      const request = pending;
      pending = '';
      answer(socket, request, requests.push(request) - 1);
    });
  };
  const server = secure ? tls.createServer(secure, onSocket) : net.createServer(onSocket);
  const { port, sockets } = await listen(server, host);
  const origin = `${secure ? 'https' : 'http'}://${host.includes(':') ? `[${host}]` : host}:${port}`;
  return { origin, port, requests, sockets };
}

export const sayOk = (socket) => socket.write(respond('ok'));

export function pourForever(socket, block) {
  const pour = () => {
    if (!socket.destroyed) socket.write(block, () => setImmediate(pour));
  };
  pour();
}

export async function dripForever(socket, piece, ms) {
  while (!socket.destroyed) {
    socket.write(piece);
    await sleep(ms);
  }
}

export const closed = (socket) => socket.destroyed || new Promise((resolve) => socket.once('close', resolve));

export function describeWithOpenssl(title, suite) {
  describeNeeding('openssl on the PATH', spawnSync('openssl', ['version']).status === 0, title, suite);
}

let made;
/** A self-signed certificate for shop.test and 127.0.0.1. */
export function certificate() {
  if (made) return made;
  const folder = mkdtempSync(join(tmpdir(), 'weir-test-'));
  const command =
    'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=shop.test -keyout key -out cert ' +
    '-addext subjectAltName=DNS:shop.test,IP:127.0.0.1';
  execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'ignore' });
  made = { key: readFileSync(join(folder, 'key'), 'utf8'), cert: readFileSync(join(folder, 'cert'), 'utf8') };
  rmSync(folder, { recursive: true });
  return made;
}
