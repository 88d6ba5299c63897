import { setImmediate as nextTurn } from 'node:timers/promises';
import zlib from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished } from 'vitest';
import { launchChromium } from '../../support/chromium.js';
import { describeWithChromium } from '../../support/needs.js';
import { client } from './support/client.js';
import { httpProxy, socksProxy } from './support/proxies.js';
import { BROKEN, encoded, MENDABLE, PAGE, READABLE } from './support/responses.js';
import { bytes, certificate, describeWithOpenssl, rawServer, respond } from './support/servers.js';

const POST = { method: 'POST', body: 'order=1' };

/** Every response, each as the answer to a POST that must arrive once. */
function readsEveryResponse({ secure = () => undefined, proxy = async () => 'off', send = (s, data) => s.end(data) }) {
  const setUp = async (response) => {
    const server = await rawServer((socket) => send(socket, bytes(response)), { secure: secure() });
    return { ...server, ...client({ proxy: await proxy(), verifyTls: false }) };
  };

  it.each(Object.entries({ ...READABLE, ...MENDABLE }))('reads %s', async (_, response) => {
    const { origin, requests, text } = await setUp(response);
    expect(await text(origin, POST)).toBe(PAGE);
    expect(requests).toHaveLength(1);
  });

  it.each(Object.entries(BROKEN))('fails on %s', async (_, [code, response]) => {
    const { origin, requests, fault } = await setUp(response);
    expect(await fault(origin, POST)).toMatchObject({ code, retryable: true, sent: true });
    expect(requests).toHaveLength(1);
  });
}

async function byteByByte(socket, data) {
  const step = Math.ceil(data.length / 1000);
  for (let at = 0; at < data.length && !socket.destroyed; at += step) {
    socket.write(data.subarray(at, at + step));
    await nextTurn();
  }
  socket.end();
}

const viaHttp = async () => (await httpProxy()).address;
const viaSocks = async () => `socks5://${(await socksProxy()).address}`;

describe.each([
  ['directly', {}],
  ['a byte at a time', { send: byteByByte }],
  ['through an HTTP proxy', { proxy: viaHttp }],
  ['through a SOCKS proxy', { proxy: viaSocks }],
])('%s', (_, route) => {
  readsEveryResponse(route);
});
describeWithOpenssl('over TLS', () => readsEveryResponse({ secure: certificate }));
describeWithOpenssl('over TLS in a tunnel', () => readsEveryResponse({ secure: certificate, proxy: viaHttp }));

describeWithChromium('Chromium', () => {
  it('reads the responses that are listed as readable, and not those listed as mendable', async () => {
    const responses = Object.entries({ ...READABLE, ...MENDABLE });
    const { origin } = await rawServer((socket, request) =>
      socket.end(bytes(responses[request.split(/[ /]/)[2]]?.[1] ?? respond('<p>'))),
    );
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const tab = await browser.newPage();
    await tab.goto(origin);
    const read = [];
    for (const [index, [name]] of responses.entries()) {
      const text = await tab.evaluate(
        (path) =>
          fetch(path)
            .then((got) => got.text())
            .catch(String),
        `/${index}`,
      );
      if (text === PAGE) read.push(name);
    }
    expect(read).toEqual(Object.keys(READABLE));
  });
});

describe('a response', () => {
  const answered = async (response) => (await rawServer((socket) => socket.write(bytes(response)))).origin;

  it('keeps its headers in order, byte for byte', async () => {
    const headers =
      'Set-Cookie: a=1\r\nContent-Type : text/html;\r\n  charset=KOI8-R\r\nset-cookie:b=voil\xc3\xa0 \r\nX:\r\n';
    const url = `${await answered(bytes('HTTP/1.1 103 Hints\r\nLink: x\r\n\r\n', respond('no', headers, '404 No')))}/#x`;
    expect(await client().fetch(url)).toMatchObject({
      url,
      status: 404,
      declaredCharset: 'KOI8-R',
      headers: [
        ['set-cookie', 'a=1'],
        ['content-type', 'text/html; charset=KOI8-R'],
        ['set-cookie', 'b=voil\xc3\xa0'],
        ['x', ''],
        ['content-length', '2'],
      ],
    });
  });

  it('has the same headers whether or not its head needs repair', async () => {
    const lines = 'A: 1\r\nB:\r\na:\tcaf\xe9 \t\xa0\r\nContent-Length: 2\r\nZ: "\\\r\n';
    const headers = [
      ['a', '1'],
      ['b', ''],
      ['a', 'caf\xe9 \t\xa0'],
      ['content-length', '2'],
      ['z', '"\\'],
    ];
    const read = async (more) =>
      (await client().fetch(await answered(`HTTP/1.1 200 OK\r\n${lines}${more}\r\nok`))).headers;
    expect(await read('')).toEqual(headers);
    expect(await read('C: \0\x01\x7f \r\ncontent-length: 2\r\n')).toEqual([
      ...headers,
      ['c', '\0\x01\x7f'],
      ['content-length', '2'],
    ]);
  });

  it.each([
    ['GET', '204 No Content'],
    ['GET', '304 Not Modified'],
    ['HEAD', '200 OK'],
  ])('to %s with status %s has no body, whatever its headers say', async (method, status) => {
    const origin = await answered(
      `HTTP/1.1 ${status}\r\nContent-Length: 99999999999\r\nContent-Encoding: gzip\r\n\r\n`,
    );
    expect(await client().text(origin, { method })).toBe('');
  });

  it('may be empty though it names an encoding', async () => {
    const chunked = 'HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n';
    expect(await client().text(await answered(encoded('gzip', '')))).toBe('');
    expect(await client().text(await answered(chunked))).toBe('');
  });

  it('that is a gzip file, with no Content-Encoding, stays one', async () => {
    const file = zlib.gzipSync(PAGE);
    expect((await client().fetch(await answered(respond(file)))).body).toEqual(file);
  });

  it('of no stated length is not whole if the connection is reset', async () => {
    const { origin } = await rawServer((socket) => {
      socket.write('HTTP/1.0 200 OK\r\nSet-Cookie: a=1\r\n\r\n<p>half');
      setTimeout(() => socket.resetAndDestroy(), 100);
    });
    expect(await client().fault(origin)).toMatchObject({
      code: 'reset',
      retryable: true,
      head: { status: 200, headers: [['set-cookie', 'a=1']] },
    });
  });

  it('of no stated length is not whole if a reset comes with its last bytes', async () => {
    const { origin } = await rawServer((socket) =>
      socket.write('HTTP/1.1 200 OK\r\n\r\n<p>half', () => socket.resetAndDestroy()),
    );
    expect(await client().fault(origin)).toMatchObject({ code: 'reset', retryable: true });
  });

  it('says how much of it came', async () => {
    const { origin } = await rawServer((socket) => socket.end(respond('0123456789').subarray(0, -4)));
    expect((await client().fault(origin)).message).toBe('its body was cut short after 6 of 10 bytes');
  });

  it('in an encoding that Node lacks is refused by name', async () => {
    const fault = await client().fault(await answered(encoded('compress', '\x1f\x9d\x90<')));
    expect(fault).toMatchObject({
      code: 'unsupported',
      retryable: false,
      message: expect.stringContaining('compress'),
    });
  });

  it.each([
    ['gzip', zlib.gzipSync],
    ['deflate', zlib.deflateSync],
    ['deflate', zlib.deflateRawSync],
    ['br', zlib.brotliCompressSync],
    ...(zlib.zstdCompressSync ? [['zstd', zlib.zstdCompressSync]] : []),
  ])('in %s gives the whole page or a fault, wherever it is cut', async (coding, compress) => {
    const stream = compress(PAGE);
    const { origin } = await rawServer((socket, _, i) => socket.write(encoded(coding, stream.subarray(0, i + 1))));
    const { text } = client();
    const results = new Set();
    for (let i = 0; i < stream.length; i++) results.add(await text(origin).catch(({ retryable }) => retryable));
    expect(results).toEqual(new Set([true, PAGE]));
  });

  it('ends in a page or a named fault, however it is damaged', async () => {
    let response;
    const { origin } = await rawServer((socket) => socket.end(response));
    const samples = Object.values(READABLE).filter(({ length }) => length < 2000);
    const edit = fc.tuple(fc.nat(130), fc.nat(3), fc.constantFrom('', '\r', '\n', '\0', ' ', ':', ',', '9', '\xff'));
    const { fetch } = client({ timeoutMs: 20_000 });
    const property = fc.asyncProperty(fc.constantFrom(...samples), fc.array(edit), async (sample, edits) => {
      const apply = (data, [at, cut, put]) => bytes(data.subarray(0, at), put, data.subarray(at + cut));
      response = edits.reduce(apply, bytes(sample));
      const fault = await fetch(origin).then(
        () => undefined,
        (error) => error.fault,
      );
      expect([undefined, 'cut-short', 'corrupt', 'protocol', 'reset', 'too-large']).toContain(fault?.code);
    });
    await fc.assert(property, { seed: 9112, numRuns: 500 });
  });
});
