import http2 from 'node:http2';
import { text as textOf } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { Request } from '../../../src/index.js';
import { project } from '../../support/crawling.js';
import { certificate, describeWithOpenssl, listen } from './support/servers.js';

const { NGHTTP2_REFUSED_STREAM: REFUSED, NGHTTP2_HTTP_1_1_REQUIRED: OLDER, NGHTTP2_INTERNAL_ERROR } = http2.constants;

/** `refuse(stream, nth)` may turn an HTTP/2 request away. The crawl asks for one page, and then for another. */
async function crawlAgainst(refuse, first, settings = {}) {
  const [served, streams] = [[], []];
  const server = http2.createSecureServer({ ...certificate(), allowHTTP1: true }, async (request, response) => {
    const { httpVersion, method, stream } = request;
    if (httpVersion === '2.0' && refuse(stream, streams.push(stream)) !== false) return;
    served.push(`${httpVersion} ${method} ${await textOf(request)}`.trim());
    response.end('ok');
  });
  const origin = `https://127.0.0.1:${(await listen(server)).port}`;
  const spider = project({
    start: () => [new Request(`${origin}/first`, first)],
    *parse(page) {
      yield { path: new URL(page.url).pathname };
      yield page.follow('/second');
    },
  });
  return { ...(await spider.crawl({ http2: true, verifyTls: false, ...settings })), served, streams: streams.length };
}

describeWithOpenssl('an HTTP/2 server that turns a request away', () => {
  const POST = { form: { a: 1 } };

  it('gets a POST again after REFUSED_STREAM', async () => {
    const { served, failures } = await crawlAgainst((stream, nth) => nth === 1 && stream.close(REFUSED), POST);
    expect([served, failures]).toEqual([['2.0 POST a=1', '2.0 GET'], []]);
  });

  it('is not asked without end', async () => {
    const { streams, failures } = await crawlAgainst((stream) => stream.close(REFUSED), POST, { retries: 2 });
    expect([streams, failures]).toMatchObject([3, [{ message: expect.stringContaining('REFUSED_STREAM') }]]);
  });

  it.each([
    ['any other reset', (stream) => stream.close(NGHTTP2_INTERNAL_ERROR)],
    ['a GOAWAY that counts it as taken', (stream) => stream.session.goaway(OLDER, stream.id)],
  ])('never gets a POST again after %s', async (_, refuse) => {
    const { streams, served, failures } = await crawlAgainst(refuse, POST);
    expect([streams, served, failures.length]).toEqual([1, [], 1]);
  });

  it.each([
    ['a reset', (stream) => stream.close(OLDER), POST, '1.1 POST a=1'],
    ['a GOAWAY', (stream) => stream.session.goaway(OLDER), {}, '1.1 GET'],
  ])('is asked in HTTP/1.1 from then on, after HTTP_1_1_REQUIRED in %s', async (_, refuse, first, line) => {
    const { served, streams, paths } = await crawlAgainst(refuse, first, { retries: 0 });
    expect([served, streams, paths]).toEqual([[line, '1.1 GET'], 1, ['/first', '/second']]);
  });
});
