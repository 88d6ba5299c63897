import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import net from 'node:net';
import zlib from 'node:zlib';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { scratchFolder } from '../../support/harness.js';
import { client } from './support/client.js';
import { encoded } from './support/responses.js';
import { bytes, closed, dripForever, listen, pourForever, rawServer, respond, sayOk } from './support/servers.js';

const MIB = 1024 * 1024;
const OPEN_ENDED = 'HTTP/1.1 200 OK\r\n\r\n';
const CHUNKED = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n';
const GZIP_START = 'HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n\x1f\x8b\x08\0\0\0\0\0\0\x03';
/** A megabyte, as deflate blocks that can follow one another for ever. */
const ZEROS = zlib.deflateRawSync(Buffer.alloc(MIB), { finishFlush: zlib.constants.Z_FULL_FLUSH });
const fastBrotli = (data) => zlib.brotliCompressSync(data, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 1 } });
const CODINGS = [
  ['identity', (data) => data],
  ['gzip', zlib.gzipSync],
  ['deflate', zlib.deflateSync],
  ['br', fastBrotli],
  ['gzip, gzip', (data) => zlib.gzipSync(zlib.gzipSync(data))],
  ...(zlib.zstdCompressSync ? [['zstd', zlib.zstdCompressSync]] : []),
];

const endless = (start, block) => (socket) => {
  socket.write(bytes(start));
  pourForever(socket, block);
};
const dripping = (start, piece) => (socket) => {
  socket.write(bytes(start));
  void dripForever(socket, piece, 20);
};

describe('maxBytes', () => {
  it.each(CODINGS)('is exact for a body in %s', async (coding, compress) => {
    for (const body of [randomBytes(100), randomBytes(2 * MIB), Buffer.alloc(2 * MIB)]) {
      const response = encoded(coding, compress(body));
      const { origin } = await rawServer((socket) => socket.write(response));
      expect(body.equals((await client({ maxBytes: body.length }).fetch(origin)).body)).toBe(true);
      expect(await client({ maxBytes: body.length - 1 }).fault(origin)).toMatchObject({
        code: 'too-large',
        retryable: false,
        message: expect.stringContaining(`maxBytes (${body.length - 1})`),
      });
    }
  });

  it.each([
    ['a stated length', (socket) => socket.write('HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n')],
    ['an endless body', endless(OPEN_ENDED, Buffer.alloc(65_536))],
    ['endless chunks of a byte', endless(CHUNKED, '1\r\nx\r\n'.repeat(10_000))],
    ['an endless chunk extension', endless(`${CHUNKED}1;`, 'x'.repeat(10_000))],
    ['endless trailers', endless(`${CHUNKED}0\r\n`, 'a: b\r\n'.repeat(10_000))],
    ['endless headers', endless('HTTP/1.1 200 OK\r\n', 'a: b\r\n'.repeat(10_000))],
    ['endless interim responses', endless('', 'HTTP/1.1 102 Wait\r\n\r\n'.repeat(1000))],
    ['endless gzip that holds nothing', endless(GZIP_START, bytes('\0\0\0\xff\xff'.repeat(10_000)))],
    ['an endless bomb that comes slowly', dripping(GZIP_START, ZEROS)],
    ['a bomb of 1 GB', (socket) => socket.end(bytes(GZIP_START, ...Array.from({ length: 1000 }, () => ZEROS)))],
  ])('gives up %s and hangs up', async (_, answer) => {
    const { origin, sockets } = await rawServer(answer);
    expect(await client({ maxBytes: 2 * MIB, timeoutMs: 600_000 }).fault(origin)).toMatchObject({ code: 'too-large' });
    await closed(sockets[0]);
  });

  it('lets a slow compressed body within it arrive whole', async () => {
    const body = randomBytes(30_000);
    const response = encoded('gzip', zlib.gzipSync(body));
    const { origin } = await rawServer((socket) => {
      for (let i = 0; i < 32; i++) setTimeout(() => socket.write(response.subarray(i * 1000, (i + 1) * 1000)), i * 15);
    });
    expect((await client().fetch(origin)).body).toEqual(body);
  });
});

describe('large bodies', () => {
  const body = Buffer.alloc(40 * MIB, randomBytes(1009));
  const serveBody = () => rawServer((socket) => socket.end(respond(body)));
  const useFolder = (folder) => {
    vi.stubEnv('TMPDIR', folder);
    onTestFinished(() => void vi.unstubAllEnvs());
    return folder;
  };

  it('pass through a temporary file unchanged, and leave none', async () => {
    const folder = useFolder(scratchFolder());
    const { origin } = await serveBody();
    const { fetch } = client();
    const responses = await Promise.all([fetch(origin), fetch(origin)]);
    expect(responses.map((response) => body.equals(response.body))).toEqual([true, true]);
    expect(readdirSync(folder)).toEqual([]);
  });

  it('stay in memory if there is no place for that file', async () => {
    useFolder(`${scratchFolder()}/missing`);
    expect(body.equals((await client().fetch((await serveBody()).origin)).body)).toBe(true);
  });
});

describe('keepFirst', () => {
  it.each([
    ['a short body', (socket) => socket.write(respond('\0\0')), 2],
    ['a long body', (socket) => socket.write(respond(Buffer.alloc(MIB))), 1000],
    ['a long compressed body', (socket) => socket.write(encoded('br', fastBrotli(Buffer.alloc(MIB)))), 1000],
    ['an endless body', endless(OPEN_ENDED, Buffer.alloc(500)), 1000],
    ['an endless compressed body', endless(GZIP_START, ZEROS), 1000],
  ])('gives the start of %s', async (_, answer, size) => {
    const { origin } = await rawServer(answer);
    expect((await client({ maxBytes: 1 }).fetch(origin, { keepFirst: 1000 })).body).toEqual(Buffer.alloc(size));
  });
});

describe('timeoutMs', () => {
  const silent = async () => await listen(net.createServer((socket) => socket.resume()));
  const timeout = (words, sent) => ({
    code: 'timeout',
    retryable: true,
    sent,
    message: expect.stringContaining(words),
  });

  it('covers DNS, and an answer that comes too late opens nothing', async () => {
    const { port, sockets } = await rawServer(sayOk);
    let answer;
    const { fault, text } = client({ timeoutMs: 1000 }, { lookup: () => new Promise((resolve) => (answer = resolve)) });
    expect(await fault(`http://shop.test:${port}/`)).toMatchObject(timeout('looking up shop.test', false));
    answer(['127.0.0.1']);
    await text(`http://127.0.0.1:${port}/`);
    expect(sockets).toHaveLength(1);
  });

  it.each([
    ['TLS', 'https', 'off', 'setting up TLS', false],
    ['an HTTP proxy', 'https', 'http', 'waiting for the proxy', false],
    ['a SOCKS proxy', 'http', 'socks5', 'waiting for the proxy', false],
    ['the response', 'http', 'off', 'waiting for the response', true],
  ])('covers the wait for %s, and hangs up', async (_, scheme, proxy, words, sent) => {
    const { port, sockets } = await silent();
    const { fault } = client({ timeoutMs: 500, proxy: proxy === 'off' ? proxy : `${proxy}://127.0.0.1:${port}` });
    expect(await fault(`${scheme}://127.0.0.1:${port}/`)).toMatchObject(timeout(words, sent));
    await closed(sockets[0]);
  });

  it('covers headers that drip, and a body that stalls', async () => {
    const drips = await rawServer(dripping('HTTP/1.1 200 OK\r\nA: ', 'a'));
    const stalls = await rawServer((socket) => socket.write(respond('abcdef').subarray(0, -2)));
    const { fault } = client({ timeoutMs: 700 });
    expect(await Promise.all([fault(drips.origin), fault(stalls.origin)])).toMatchObject([
      timeout('waiting for the response', true),
      timeout('reading its body, with 4 of 6 bytes', true),
    ]);
  });

  it('gives up a trickle for good', async () => {
    const { origin, sockets } = await rawServer(dripping(OPEN_ENDED, 'x'));
    expect(await client({ timeoutMs: 1000 }).fault(origin)).toMatchObject({ code: 'trickle', retryable: false });
    await closed(sockets[0]);
  });

  it('may be longer than a timer can count', async () => {
    const { origin } = await rawServer((socket) => setTimeout(sayOk, 20, socket));
    expect(await client({ timeoutMs: 2 ** 40 }).text(origin)).toBe('ok');
  });
});

describe('a redirect', () => {
  const start = 'HTTP/1.1 302 Found\r\nLocation: /next\r\n';
  it.each([
    ['is cut short', (socket) => socket.end(`${start}Content-Length: 9\r\n\r\nab`)],
    ['is damaged', (socket) => socket.end(`${start}Content-Encoding: gzip\r\n\r\n\0\0\0`)],
    ['never comes', (socket) => socket.write(`${start}\r\n`)],
    ['never ends', endless(`${start}\r\n`, Buffer.alloc(65_536))],
  ])('counts though its body %s', async (_, answer) => {
    const { origin } = await rawServer(answer);
    expect(await client({ timeoutMs: 600_000 }).fetch(origin)).toMatchObject({ status: 302, body: { length: 0 } });
  });
});
