import { expect, it, onTestFinished } from 'vitest';
import { site } from '../../support/crawling.js';
import { scratchFolder, weir } from '../../support/harness.js';
import { describeWithRedis, startRedis } from '../../support/redis.js';
import { coordinator, FILES, launch, listing, pagePaths } from './support.js';

describeWithRedis('a cluster on a bad day', () => {
  it('keeps the file, and its run is accepted with no worker', async () => {
    let home = listing(pagePaths(5));
    const { origin } = await site({ '/': () => home, '*': '<h1>page</h1>' });
    const { url } = await startRedis([], onTestFinished);
    const worker = launch(scratchFolder(FILES), ['worker', 'test', '--cluster', url]);
    const { folder, crawl, items } = coordinator(url, origin);
    expect(await crawl().ended).toMatchObject({ status: 0 });
    home = '<h1>Just a moment</h1>';
    expect(await crawl().ended).toMatchObject({ status: 1, output: expect.stringContaining('weir accept test 2') });
    expect(items()).toHaveLength(6);
    worker.kill();
    expect(await weir(folder, ['accept', 'test'])).toMatchObject({ status: 0 });
    expect(items()).toMatchObject([{ title: 'JUST A MOMENT' }]);
  });
});
