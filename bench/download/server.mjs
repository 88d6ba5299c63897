// Serves an ordinary page and hostile bodies on loopback, and tells its parent the port.
import { createServer } from 'node:http';
import zlib from 'node:zlib';

const MIB = 1024 * 1024;
const rows = Array.from({ length: 2000 }, (_, i) => `<li><a href="/p/${(i * 7919) % 10_007}">Item ${i}</a></li>`);
const PAGE = Buffer.from(rows.join('\n').slice(0, 40_000));
const GZIPPED_PAGE = zlib.gzipSync(PAGE);
const GZIP_HEADER = zlib.gzipSync('').subarray(0, 10);
const ZEROS = zlib.deflateRawSync(Buffer.alloc(MIB), { finishFlush: zlib.constants.Z_FULL_FLUSH });
const GZIP_BOMB = Buffer.concat([GZIP_HEADER, ...Array.from({ length: 1024 }, () => ZEROS)]);
const BROTLI_BOMB = zlib.brotliCompressSync(Buffer.alloc(256 * MIB), {
  params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2, [zlib.constants.BROTLI_PARAM_LGWIN]: 24 },
});
const STACKED_BOMB = zlib.gzipSync(GZIP_BOMB);

function pour(response, block, pauseMs) {
  const next = () =>
    pauseMs === undefined ? pour(response, block) : setTimeout(pour, pauseMs, response, block, pauseMs);
  if (!response.destroyed) response.write(block, next);
}

const encoded = (response, coding) => response.setHeader('content-encoding', coding);
const ROUTES = {
  '/plain': (response) => response.end(PAGE),
  '/chunked': (response) => response.write(PAGE.subarray(0, 8000), () => response.end(PAGE.subarray(8000))),
  '/gzip': (response) => encoded(response, 'gzip').end(GZIPPED_PAGE),
  '/gzip-bomb': (response) => encoded(response, 'gzip').end(GZIP_BOMB),
  '/brotli-bomb': (response) => encoded(response, 'br').end(BROTLI_BOMB),
  '/stacked-bomb': (response) => encoded(response, 'gzip, gzip').end(STACKED_BOMB),
  '/endless': (response) => pour(response, Buffer.alloc(MIB)),
  '/endless-gzip': (response) => encoded(response, 'gzip').write(GZIP_HEADER, () => pour(response, ZEROS, 5)),
};

const server = createServer((request, response) =>
  ROUTES[request.url](response.setHeader('content-type', 'text/html; charset=utf-8')),
);
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
process.on('disconnect', () => process.exit());
