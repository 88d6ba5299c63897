import { existsSync } from 'node:fs';
import { join } from 'node:path';
import KeyvRedis from '@keyv/redis';
import { Keyv } from 'keyv';
import { expect, it } from 'vitest';
import { links, project, site } from '../../support/crawling.js';
import { parseLines, weir } from '../../support/harness.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { redisFolder } from './redis.fixtures.js';

describeWithRedis('pages in Redis', () => {
  it('are crawled, re-parsed on threads, verified and pruned', async () => {
    const redis = await startRedis();
    const latin1 = Buffer.from('<meta charset=latin1><h1>café</h1>', 'latin1');
    const { origin, stop } = await site({
      '/': `<h1>home</h1>${links('/a', '/b')}`,
      '/a': (response) => void response.end(latin1),
      '/b': (_, nth) => `<h1>b${nth}</h1>`,
    });
    const folder = redisFolder(
      redis,
      `startUrls = ['${origin}/']; parallel = true;
        *parse(page) { yield { title: page.get('h1::text') }; yield* page.followAll(page.css('a')); }`,
    );
    for (const _ of [1, 2]) expect(await weir(folder, ['crawl', 'test'])).toMatchObject({ status: 0 });
    stop();
    expect(existsSync(join(folder, '.weir/pages.mdb'))).toBe(false);
    expect([redis.keys('*:page:*').length, redis.keys('*:body:*').length]).toEqual([6, 4]);

    const unset = await weir(folder, ['cache', 'prune', '--run', '1', '-s', 'pageStore=none']);
    expect(unset).toMatchObject({ status: 1, stderr: expect.stringContaining('keeps its pages in a keyv store') });
    expect(await weir(folder, ['cache', 'prune', '--run', '1'])).toMatchObject({ status: 0 });
    expect([redis.keys('*:page:*').length, redis.keys('*:body:*').length]).toEqual([3, 3]);
    const { stdout } = await weir(folder, ['reparse', 'test', '--workers', '2', '-o', '-']);
    expect(
      parseLines(stdout)
        .map(({ title }) => String(title))
        .toSorted(),
    ).toEqual(['b2', 'café', 'home']);

    redis.cli('del', redis.keys('*:page:*')[0]);
    expect(await weir(folder, ['cache', 'verify'])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/record is gone\nChecked 3 pages: 1 damaged/),
    });
  }, 60_000);

  it('are kept apart for two stores that share a server', async () => {
    const redis = await startRedis();
    const { origin } = await site({ '/': (_, nth) => `visit ${nth}` });
    const members = {
      startUrls: [`${origin}/`],
      *parse(page) {
        yield { text: page.source };
      },
    };
    const projects = [1, 2].map(() => project(members, { pageStore: new Keyv(new KeyvRedis(redis.url)) }));
    for (const each of projects) await each.crawl();
    for (const [index, each] of projects.entries())
      expect((await each.reparse()).items).toEqual([{ text: `visit ${index + 1}` }]);
  });

  it('stop the crawl when Redis refuses them', async () => {
    const redis = await startRedis();
    redis.cli('config', 'set', 'maxmemory', '1');
    const { origin } = await site({ '/': 'page' });
    const { crawl } = project({ startUrls: [`${origin}/`] }, { pageStore: new KeyvRedis(redis.url) });
    await expect(crawl()).rejects.toThrow(/pageStore setting failed: OOM/);
  });
});
