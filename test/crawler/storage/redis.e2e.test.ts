import { expect, it } from 'vitest';
import { site } from '../../support/crawling.js';
import { weir } from '../../support/harness.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { redisFolder } from './redis.fixtures.js';

describeWithRedis('pages in Redis', () => {
  it('stop a reparse with the blame where it belongs: on a stuck callback, or on a Redis that is gone', async () => {
    const redis = await startRedis();
    const { origin } = await site({ '/': 'page' });
    const folders = [false, true].map((parallel) =>
      redisFolder(
        redis,
        `startUrls = ['${origin}/']; parallel = ${parallel};
          *parse(page) { while (process.env.LOOP); yield { text: page.source }; }`,
      ),
    );
    for (const folder of folders) expect(await weir(folder, ['crawl', 'test'])).toMatchObject({ status: 0 });
    const reparseBoth = (env = {}) =>
      Promise.all(folders.map((folder) => weir(folder, ['reparse', 'test', '-s', 'callbackTimeoutMs=2000'], env)));
    for (const result of await reparseBoth({ LOOP: 'yes' }))
      expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(`parse on ${origin}/ seems stuck`) });

    await redis.kill();
    for (const { status, stderr } of await reparseBoth()) {
      expect(stderr).toContain('The keyv store in the pageStore setting failed');
      expect(stderr).not.toMatch(/stuck|died/);
      expect(status).toBe(1);
    }
  }, 60_000);
});
