import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, site } from '../../support/crawling.js';

const ONE_AT_A_TIME = { concurrency: 1 };

/** Each page links to itself and to those before it. */
const chain = () => site({ '/': links('/', '/a'), '/a': links('/', '/a', '/b'), '/b': links('/', '/a', '/b') });

it('counts a known link as a duplicate, or as too deep if it is that, and as yielded', async () => {
  const host = await chain();
  const { crawl } = project({ startUrls: [`${host.origin}/`] }, ONE_AT_A_TIME);
  expect((await crawl()).summary).toMatchObject({ pages: 3, duplicateRequests: 6, tooDeep: 0, notices: [] });
  expect((await crawl({ maxDepth: 2 })).summary).toMatchObject({ pages: 3, duplicateRequests: 3, tooDeep: 3 });
});

it.each([
  ['a header', { headers: { 'accept-language': 'de' } }],
  ['a method', { method: 'POST' }],
  ['a session', { session: 'north' }],
  ['refetch', { refetch: true }],
])('still sends a request for a known URL that has %s', async (_, options) => {
  const host = await chain();
  const members = {
    startUrls: [`${host.origin}/`],
    *parse(page) {
      yield { url: page.url };
      if (page.depth < 2) yield* page.followAll(page.links().slice(-1));
      if (page.url.endsWith('/b')) yield new Request(`${host.origin}/a`, options);
    },
  };
  await project(members, ONE_AT_A_TIME).crawl();
  expect(host.urls()).toEqual(['/', '/a', '/b', '/a']);
});

it("follows a session's link to a page that is known outside it", async () => {
  const host = await chain();
  const members = {
    startUrls: [`${host.origin}/`],
    *parse(page) {
      yield { url: page.url };
      yield* page.followAll(page.links());
      if (page.url.endsWith('/b')) yield new Request(page.url, { session: 'north' });
    },
  };
  await project(members, ONE_AT_A_TIME).crawl();
  expect(host.urls()).toEqual(['/', '/a', '/b', '/b', '/', '/a']);
});

it("runs a callback's finally block when what it has yielded is refused", async () => {
  const host = await chain();
  const ended = [];
  const members = {
    startUrls: [`${host.origin}/a`, `${host.origin}/b`],
    transforms: [(item) => item.missing.field],
    *parse(page) {
      try {
        yield page.url.endsWith('/a') ? new Request(page.url, { callback: () => [] }) : {};
      } finally {
        ended.push(page.url.slice(-1));
      }
    },
  };
  const { failures } = await project(members, ONE_AT_A_TIME).crawl();
  expect([ended, failures.length]).toEqual([['a', 'b'], 2]);
});
