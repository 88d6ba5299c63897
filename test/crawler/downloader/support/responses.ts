/** What servers really send. */
import zlib from 'node:zlib';
import { bytes, respond } from './servers.js';

export const PAGE = `<p>${Array.from({ length: 40 }, (_, i) => `item ${i * 7919}`).join(', ')}</p>`;
const SIZE = PAGE.length.toString(16);
const LENGTH = `Content-Length: ${PAGE.length}`;
const CHUNKED = 'HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n';

export const encoded = (coding, ...body) =>
  respond(bytes(...body), `Content-Type: text/html\r\nContent-Encoding: ${coding}\r\n`);
const half = (stream) => stream.subarray(0, stream.length >> 1);
const flipped = (stream, at) => stream.map((byte, i) => (i === stream.length + at ? byte ^ 1 : byte));

const GZIP = zlib.gzipSync(PAGE);
const ZLIB = zlib.deflateSync(PAGE);
const RAW = zlib.deflateRawSync(PAGE);
const BROTLI = zlib.brotliCompressSync(PAGE);
const ZSTD = zlib.zstdCompressSync?.(PAGE);

/** Each gives PAGE, in Chromium too. The server closes the connection after it. */
export const READABLE = {
  gzip: encoded('gzip', GZIP),
  'x-gzip, in capitals': encoded('X-GZIP', GZIP),
  'gzip with a name and extra fields': encoded(
    'gzip',
    '\x1f\x8b\x08\x1c\0\0\0\0\0\x03\x02\0\0\0a\0b\0',
    GZIP.subarray(10),
  ),
  'text after the gzip stream': encoded('gzip', GZIP, '\n<!-- served in 0.02 s -->'),
  'zeros after the gzip stream': encoded('gzip', GZIP, Buffer.alloc(20)),
  'gzip without its checksum': encoded('gzip', GZIP.subarray(0, -8)),
  'deflate in its wrapper': encoded('deflate', ZLIB),
  'deflate without its checksum': encoded('deflate', ZLIB.subarray(0, -4)),
  'raw deflate': encoded('deflate', RAW),
  'bytes after deflate': encoded('deflate', ZLIB, '\r\n'),
  brotli: encoded('br', BROTLI),
  'bytes after brotli': encoded('br', BROTLI, '\r\n'),
  ...(ZSTD && {
    zstd: encoded('zstd', ZSTD),
    'zstd in two frames': encoded(
      'zstd',
      ...[PAGE.slice(0, 9), PAGE.slice(9)].map((part) => zlib.zstdCompressSync(part)),
    ),
  }),
  'stacked encodings': encoded('gzip, br', zlib.brotliCompressSync(GZIP)),
  'stacked encodings in two headers': encoded('deflate\r\nContent-Encoding: gzip', zlib.gzipSync(ZLIB)),
  'a nonsense Content-Encoding': encoded('UTF-8', PAGE),
  'an empty Content-Encoding': encoded('', PAGE),
  '40 KB in one header': respond(PAGE, `X-Policy: ${'a'.repeat(40_000)}\r\n`),
  '40 KB in many headers': respond(PAGE, 'X-Flag: 0123456789\r\n'.repeat(2000)),
  'bare LF': `HTTP/1.1 200 OK\n${LENGTH}\n\n${PAGE}`,
  'mixed line ends': `HTTP/1.1 200 OK\r\nA: b\n${LENGTH}\n\r\n${PAGE}`,
  'a folded header': `HTTP/1.1 200 OK\r\nContent-Length:\r\n\t${PAGE.length}\r\n\r\n${PAGE}junk`,
  'a space before a colon': `HTTP/1.1 200 OK\r\nContent-Length : ${PAGE.length}\r\n\r\n${PAGE}junk`,
  'lines that are no headers': respond(PAGE, 'PHP Warning\r\n: empty\r\nBad Name: x\r\nN\xe9: x\r\n'),
  'odd bytes in a header': respond(PAGE, 'X-Name: caf\xe9 \x01\x7f\xff\r\n', '200 Tr\xe8s bien'),
  'no reason': respond(PAGE, '', '200'),
  'a sloppy status line': `http/1.1  200OK\r\n${LENGTH}\r\n\r\n${PAGE}`,
  'HTTP/2 in the status line': `HTTP/2 200\r\n${LENGTH}\r\n\r\n${PAGE}`,
  'blank lines before the status line': bytes('\r\n\r\n', respond(PAGE)),
  'early hints': bytes('HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n', respond(PAGE)),
  'a 100 that nobody asked for': bytes('HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 102 Wait\n\n', respond(PAGE)),
  'HTTP/1.0': `HTTP/1.0 200 OK\r\nServer: old\r\n\r\n${PAGE}`,
  'HTTP/1.0 that claims chunks': `HTTP/1.0 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n${PAGE}`,
  'no headers at all': `HTTP/1.1 200 OK\r\n\r\n${PAGE}`,
  'an offer to upgrade': respond(PAGE, 'Upgrade: h2,h2c\r\nConnection: Upgrade\r\n'),
  'Content-Length twice': respond(PAGE, `${LENGTH}\r\n`),
  'a Content-Length that is no number': `HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n${PAGE}`,
  'more bytes than Content-Length': bytes(respond(PAGE), '<!-- more -->'),
  chunks: `${CHUNKED}3\r\n<p>\r\n${(PAGE.length - 3).toString(16)}\r\n${PAGE.slice(3)}\r\n0\r\n\r\n`,
  'chunks with bare LF': `${CHUNKED}${SIZE}\n${PAGE}\n0\n\n`,
  'chunks with padding, extensions and trailers': `${CHUNKED}00${SIZE}  \r\n${PAGE}\r\n0;a="\r\nodd trailer\r\n\r\n`,
  'chunks and a Content-Length': `HTTP/1.1 200 OK\r\nContent-Length: 2\r\nTransfer-Encoding: Chunked\r\n\r\n${SIZE}\r\n${PAGE}\r\n0\r\n\r\n`,
  'a nonsense Transfer-Encoding': respond(PAGE, 'Transfer-Encoding: identity\r\n'),
};

/** Each gives PAGE too. Chromium fails, or shows only part, though there is no doubt about what was meant. */
export const MENDABLE = {
  'gzip in two members': encoded('gzip', zlib.gzipSync(PAGE.slice(0, 9)), zlib.gzipSync(PAGE.slice(9))),
  ...Object.fromEntries(['gzip', 'deflate', 'br', 'zstd'].map((name) => [`text called ${name}`, encoded(name, PAGE)])),
  'gzip called deflate': encoded('deflate', GZIP),
  'gzip named twice and applied once': encoded('gzip, gzip', GZIP),
  'gzip beside a nonsense name': encoded('gzip, utf-8', GZIP),
  'gzip as a Transfer-Encoding': bytes('HTTP/1.1 200 OK\r\nTransfer-Encoding: gzip\r\n\r\n', GZIP),
  'chunks without the final blank line': `${CHUNKED}${SIZE}\r\n${PAGE}\r\n0\r\n`,
};

/** Each with its fault. All are worth another try. */
export const BROKEN = {
  'no answer': ['reset', ''],
  'half a head': ['cut-short', 'HTTP/1.1 200 OK\r\nContent-Le'],
  'fewer bytes than Content-Length': ['cut-short', respond(PAGE).subarray(0, -1)],
  'the same, with Connection: close': ['cut-short', respond(PAGE, 'Connection: close\r\n').subarray(0, -1)],
  'half a chunk': ['cut-short', `${CHUNKED}${SIZE}\r\n<p>`],
  'no last chunk': ['cut-short', `${CHUNKED}${SIZE}\r\n${PAGE}\r\n`],
  'no last chunk, with Connection: close': ['cut-short', `${CHUNKED.trim()}\r\nConnection: close\r\n\r\n3\r\n<p>\r\n`],
  'a chunk of the wrong size': ['corrupt', `${CHUNKED}2\r\n${PAGE}\r\n0\r\n\r\n`],
  'a chunk without a size': ['corrupt', `${CHUNKED}${PAGE}\r\n`],
  'half a gzip stream': ['cut-short', encoded('gzip', half(GZIP))],
  'half a gzip header': ['cut-short', encoded('gzip', GZIP.subarray(0, 5))],
  'half a second gzip member': ['cut-short', encoded('gzip', GZIP, half(GZIP))],
  'gzip that never starts': ['cut-short', 'HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n'],
  'half a deflate stream': ['cut-short', encoded('deflate', half(ZLIB))],
  'half a raw deflate stream': ['cut-short', encoded('deflate', half(RAW))],
  'half a brotli stream': ['cut-short', encoded('br', half(BROTLI))],
  'half an inner stream': ['cut-short', encoded('br, gzip', zlib.gzipSync(half(BROTLI)))],
  ...(ZSTD && { 'half a zstd stream': ['cut-short', encoded('zstd', half(ZSTD))] }),
  'gzip that fails its checksum': ['corrupt', encoded('gzip', flipped(GZIP, -6))],
  'deflate that fails its checksum': ['corrupt', encoded('deflate', flipped(ZLIB, -1))],
  'brotli called gzip': ['corrupt', encoded('gzip', BROTLI)],
  'two lengths': ['protocol', respond(PAGE, 'Content-Length: 3\r\n')],
  'a page with no head': ['protocol', PAGE],
  'a switch of protocols': ['protocol', 'HTTP/1.1 101 Switching\r\nUpgrade: x\r\nConnection: upgrade\r\n\r\n'],
};
