import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { links, project, redirect, site, status } from '../../support/crawling.js';

const userOf = ({ headers }) => atob(headers.authorization?.slice('Basic '.length) ?? '');
const members = {
  *parse(page) {
    yield { url: page.url, user: page.get('p::text'), links: page.links() };
    yield* page.followAll(page.css('a'));
  },
};

it("sends a start URL's password to its origin alone, across a resume, and keeps it out of items and the store", async () => {
  const other = await site({ '/': '' });
  const host = await site({
    '/robots.txt': status(404),
    '/': () => links('/a?to=http://x@y/', `${host.origin}/old`, '/away', '/gone'),
    '/old': redirect('/new'),
    '/away': redirect(other.origin),
    '/gone': status(404),
    '*': '',
  });
  const start = function* () {
    yield new Request(this.args.url);
  };
  const { crawl, reparse, dataDir } = project({ ...members, start }, { robots: true });
  const args = { url: host.origin.replace('//', '//ada:hunter%402@') };
  await crawl({ maxPages: 1 }, { args });
  const { items } = await crawl({}, { args });
  expect(items.map(({ url }) => url).toSorted()).toEqual(
    [`${host.origin}/`, `${host.origin}/a?to=http://x@y/`, `${host.origin}/new`, `${other.origin}/`].toSorted(),
  );
  expect([new Set(host.log.map(userOf)), new Set(other.log.map(userOf))]).toEqual([
    new Set(['ada:hunter@2']),
    new Set(['']),
  ]);
  expect((await reparse({}, { args })).items).toEqual(items);
  const files = readdirSync(dataDir, { recursive: true }).map((name) => join(dataDir, name));
  const kept = files.map((file) => (statSync(file).isFile() ? readFileSync(file, 'latin1') : '')).join();
  expect([JSON.stringify(items).includes('hunter'), kept.includes('hunter')]).toEqual([false, false]);
});

it('tells two users of one site apart', async () => {
  const { origin } = await site({ '*': (_response, _nth, request) => `<p>${userOf(request)}</p>${links('/me')}` });
  const startUrls = ['a:1', 'b:2'].map((user) => origin.replace('//', `//${user}@`));
  const { items } = await project({ ...members, startUrls }).crawl();
  expect(items.map(({ url, user }) => `${user} ${url.slice(origin.length)}`).toSorted()).toEqual([
    'a:1 /',
    'a:1 /me',
    'b:2 /',
    'b:2 /me',
  ]);
});

it("doesn't restart a GET with a body, which would put that in the ledger", async () => {
  const { origin, log } = await site({
    '/search': redirect('/gate', 307, { 'set-cookie': 'seen=1' }),
    '/gate': redirect('/results', 307),
    '/results': '',
  });
  const start = () => [new Request(`${origin}/search`, { method: 'POST', body: 'hunter2' }).with({ method: 'GET' })];
  const { crawl, dataDir } = project({ start });
  expect((await crawl()).paths).toEqual(['/results']);
  expect(log).toHaveLength(3);
  expect(readFileSync(join(dataDir, 'ledger.mdb')).includes('hunter2')).toBe(false);
});
