import { Redis } from 'ioredis';
import { expect, it, onTestFinished } from 'vitest';
import { site, sleep } from '../../support/crawling.js';
import { scratchFolder } from '../../support/harness.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { byPath, coordinator, FILES, launch, listing } from './support.js';

const SETTINGS = { robots: false, maxDepth: 12 };
const MENU = ['/', '/about-us'];
const listDrops = ({ output }) => output.match(/\d+ .*(?:duplicate|maxDepth).*/g);

describeWithRedis('links that the run has', () => {
  it.each([
    ['stop passing through Redis', 'allchannels', true],
    ['do no harm where the Redis user may not use channels', 'resetchannels', false],
  ])(
    '%s, and are counted as on one machine',
    async (_, channels, isSpared) => {
      const redis = await startRedis();
      redis.cli('acl', 'setuser', 'default', channels);
      const sent = [];
      const { origin } = await site({
        '/': listing(['/p1', ...MENU]),
        '/about-us': '<h1>about</h1>',
        async '*'(_response, _nth, { url }) {
          await sleep(60);
          return listing([`/p${Number(url.slice(2)) + 1}`, ...MENU]);
        },
      });
      const alone = coordinator(undefined, `${origin}/`);
      const expected = await alone.crawl(SETTINGS).ended;

      const monitor = await new Redis(redis.url, { lazyConnect: true, protocol: 2 }).monitor();
      onTestFinished(() => monitor.disconnect());
      monitor.on('monitor', (_time, args) => sent.push(...args.filter((arg) => arg.includes('"output"'))));
      launch(scratchFolder(FILES), ['worker', 'test', '--cluster', redis.url]);
      const cluster = coordinator(redis.url, `${origin}/`);
      const ended = await cluster.crawl(SETTINGS).ended;

      expect(ended).toMatchObject({ status: 0, output: expect.not.stringContaining('Redis') });
      expect(byPath(cluster.items())).toEqual(byPath(alone.items()));
      expect(listDrops(expected)).toHaveLength(2);
      expect(listDrops(ended)).toEqual(listDrops(expected));
      // The last page's links are too deep, which is counted first.
      expect(sent.slice(-2).map((json) => json.includes('/about-us'))).toEqual([!isSpared, true]);
    },
    120_000,
  );
});
