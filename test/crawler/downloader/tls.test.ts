import { X509Certificate } from 'node:crypto';
import http2 from 'node:http2';
import net from 'node:net';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import tls from 'node:tls';
import zlib from 'node:zlib';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../support/harness.js';
import { client } from './support/client.js';
import { legacyTlsServer } from './support/legacy-tls.js';
import { httpProxy } from './support/proxies.js';
import {
  certificate,
  closed,
  describeWithOpenssl,
  listen,
  pourForever,
  rawServer,
  respond,
  sayOk,
} from './support/servers.js';

describeWithOpenssl('TLS', () => {
  it('fetches from a TLS 1.2 server without RFC 5746, and still checks its certificate', async () => {
    const url = `https://shop.test:${(await legacyTlsServer(respond('old'))).port}/`;
    expect(await client({ ca: certificate().cert }).text(url)).toBe('old');
    expect(await client().fault(url)).toMatchObject({ code: 'certificate' });
  });

  it('refuses an unknown issuer or another name, for good and before anything is sent', async () => {
    const { port, origin, requests } = await rawServer(sayOk, { secure: certificate() });
    const refused = (words) => ({
      code: 'certificate',
      retryable: false,
      sent: false,
      message: expect.stringMatching(words),
    });
    expect(await client().fault(origin)).toMatchObject(refused(/self.signed.*the ca setting/));
    for (const proxy of ['off', (await httpProxy()).address]) {
      const { fault } = client({ ca: certificate().cert, proxy });
      expect(await fault(`https://other.test:${port}/`)).toMatchObject(refused(/other\.test.*altnames/));
    }
    expect(requests).toEqual([]);
    expect(await client({ verifyTls: false }).text(origin)).toBe('ok');
  });

  it.each([
    ['PEM', (pem) => pem],
    ['PEM with a mark, comments, indents and CRLF', (pem) => `\ufeff# Our CA\n${pem}`.replaceAll('\n', ' \r\n  ')],
    ['PEM in UTF-16', (pem) => Buffer.from(`\ufeff${pem}`, 'utf16le')],
    ['PEM after its key', (pem) => certificate().key + pem],
    ['DER', (pem) => new X509Certificate(pem).raw],
  ])('trusts a file in %s, and names the host to the server', async (_, save) => {
    const { port } = await rawServer((socket) => socket.write(respond(socket.servername)), { secure: certificate() });
    const ca = join(scratchFolder({ ca: save(certificate().cert) }), 'ca');
    expect(await client({ ca }).text(`https://shop.test.:${port}/`)).toBe('shop.test');
  });

  it('says what is wrong with a ca that is of no use', () => {
    const folder = scratchFolder({ key: certificate().key });
    expect(() => client({ ca: join(folder, 'missing') })).toThrow(/missing, can't be used: ENOENT/);
    expect(() => client({ ca: join(folder, 'key') })).toThrow('holds no certificate');
    expect(() => client({ ca: certificate().key })).toThrow(/^The ca setting can't be used: it holds no certificate/);
  });

  it('says when a port speaks plain HTTP', async () => {
    const { port } = await listen(net.createServer((socket) => socket.resume().end(respond('', '', '400 Bad'))));
    expect(await client().fault(`https://127.0.0.1:${port}/`)).toMatchObject({
      code: 'tls',
      message: expect.stringContaining('does not speak TLS'),
    });
  });
});

describeWithOpenssl('HTTP/2', () => {
  async function setUp(answer, settings = {}) {
    const server = http2.createSecureServer(
      { ...certificate(), allowHTTP1: true, maxSendHeaderBlockLength: 1e6, maxSessionMemory: 100 },
      answer,
    );
    server.on('stream', (stream) => stream.on('error', () => {}));
    const { port, sockets } = await listen(server);
    return {
      url: `https://shop.test:${port}/`,
      sockets,
      ...client({ ca: certificate().cert, http2: true, ...settings }),
    };
  }
  const sayVersion = (request, response) => response.end(request.httpVersion);

  it('is used only when asked for, also in a tunnel, and falls back', async () => {
    for (const [settings, version] of [
      [{ http2: false }, '1.1'],
      [{}, '2.0'],
      [{ proxy: (await httpProxy()).address }, '2.0'],
    ]) {
      const { url, text } = await setUp(sayVersion, settings);
      expect(await text(url)).toBe(version);
    }
    const { origin, sockets } = await rawServer(sayOk, { secure: certificate() });
    const { text } = client({ ca: certificate().cert, http2: true });
    expect([await text(origin), await text(origin), sockets.length]).toEqual(['ok', 'ok', 1]);
  });

  it('carries many exchanges on one connection, and closes it', async () => {
    const { url, text, sockets, downloader } = await setUp(async (request, response) => {
      const body = await textOf(request);
      response.setHeader('content-encoding', 'gzip');
      response.addTrailers({ done: '1' });
      response.end(zlib.gzipSync(request.method + body));
    });
    expect([await text(url), await text(url, { method: 'POST' })]).toEqual(['GET', 'POST']);
    const bodies = Array.from({ length: 30 }, (_, i) => `${i}`.repeat(50_000));
    const answers = await Promise.all(bodies.map((body) => text(url, { method: 'POST', body })));
    expect(answers.map((answer, i) => answer === `POST${bodies[i]}`)).not.toContain(false);
    expect(sockets).toHaveLength(1);
    await downloader.close();
    await closed(sockets[0]);
  });

  it('reads large bodies of no stated length side by side', async () => {
    const body = 'abcdefg'.repeat(500_000);
    const { url, text } = await setUp((request, response) => {
      // Node 24 resets a stream whose request was not read, at times before it has marked the response's end.
      request.resume();
      response.write(body, () => response.end());
    });
    await text(url);
    const answers = await Promise.all(Array.from({ length: 6 }, () => text(url)));
    expect(answers.map((answer) => answer === body)).not.toContain(false);
  });

  it('reads early hints, 40 KB of headers and their bytes', async () => {
    const { url, fetch } = await setUp(({ stream }) => {
      stream.additionalHeaders({ ':status': 103, link: '</a>' });
      stream.respond({ 'set-cookie': ['a=1', 'b=\xe9'], policy: 'a'.repeat(40_000) }, { sendDate: false });
      stream.end();
    });
    expect((await fetch(url)).headers).toEqual([
      ['set-cookie', 'a=1'],
      ['set-cookie', 'b=\xe9'],
      ['policy', 'a'.repeat(40_000)],
    ]);
  });

  it.each([
    ['is reset', {}, (stream) => stream.destroy(new Error('stop'))],
    ['is cancelled', {}, (stream) => stream.session.destroy(undefined, http2.constants.NGHTTP2_CANCEL)],
    ['loses its socket', {}, (_, socket) => socket.destroy()],
    ['is dropped with no error', { 'content-length': 9 }, (stream) => stream.destroy()],
  ])('never takes a stream that %s for whole', async (_, headers, breakOff) => {
    const { url, fault, sockets } = await setUp(({ stream }) => {
      stream.respond(headers);
      stream.write('half', () => setTimeout(breakOff, 20, stream, sockets[0]));
    });
    expect(await fault(url)).toMatchObject({
      code: expect.stringMatching(/reset|cut-short/),
      retryable: true,
      sent: true,
    });
  });

  it.each([
    ['CANCEL', 8],
    ['INTERNAL_ERROR', 2],
    ['NO_ERROR', 0],
  ])('never takes a stream for whole that has no length and is reset with %s', async (_, code) => {
    const frame = (type, flags, id, ...data) => Buffer.from([0, 0, data.length, type, flags, 0, 0, 0, id, ...data]);
    const [SETTINGS, STATUS_200, DATA] = [frame(4, 0, 0), frame(1, 4, 1, 0x88), frame(0, 0, 1, 65)];
    let answer;
    const server = tls.createServer({ ...certificate(), ALPNProtocols: ['h2'] }, (socket) => {
      socket.on('error', () => {}).write(SETTINGS);
      socket.once('data', () => setTimeout(() => socket.write(answer), 50));
    });
    const url = `https://127.0.0.1:${(await listen(server)).port}/`;
    answer = Buffer.concat([STATUS_200, DATA, frame(0, 1, 1)]);
    expect(await client({ verifyTls: false, http2: true }).text(url)).toBe('A');
    // RFC 9113, 8.1: a reset with NO_ERROR may follow a whole response.
    answer = Buffer.concat([answer, frame(3, 0, 1, 0, 0, 0, 0)]);
    expect(await client({ verifyTls: false, http2: true }).text(url)).toBe('A');
    answer = Buffer.concat([STATUS_200, DATA, frame(3, 0, 1, 0, 0, 0, code)]);
    expect(await client({ verifyTls: false, http2: true }).fault(url)).toMatchObject({ retryable: true });
  });

  it('fails on a body that is shorter than it said, and goes on', async () => {
    const { url, fault, text } = await setUp(
      (request, response) => response.writeHead(200, { 'content-length': 4 }).end(request.url === '/' ? 'full' : 'a'),
      { timeoutMs: 3000 },
    );
    // A reset up to Node 22. Node 24 falls silent, and it is a timeout.
    expect(await fault(`${url}short`)).toMatchObject({ retryable: true, sent: true });
    expect(await text(url)).toBe('full');
  });

  it('finishes its streams after a GOAWAY, and then opens another connection', async () => {
    const { url, text, sockets } = await setUp(({ stream }, response) => {
      stream.session.close();
      setTimeout(() => response.end('ok'), 30);
    });
    expect([await text(url, { method: 'POST', body: 'a' }), await text(url), sockets.length]).toEqual(['ok', 'ok', 2]);
  });

  it('gives up an endless stream and a silent one, and goes on', async () => {
    const answers = { '/': sayVersion, '/endless': (_, { stream }) => pourForever(stream, Buffer.alloc(16_384)) };
    const { url, text, fault } = await setUp((request, response) => answers[request.url]?.(request, response), {
      maxBytes: 100_000,
      timeoutMs: 1500,
    });
    expect(await fault(`${url}endless`)).toMatchObject({ code: 'too-large' });
    expect(await fault(`${url}silent`)).toMatchObject({ code: 'timeout' });
    expect(await text(url)).toBe('2.0');
  });
});
