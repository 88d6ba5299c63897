import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import { range, site, sleep } from '../../../support/crawling.js';
import { readItems, scratchFolder, spiderSource, WEIR } from '../../../support/harness.js';
import { describeWithChromium } from '../../../support/needs.js';
import { hang, renderer, scripted, tracedChromium, until } from './support.js';

describeWithChromium('the browser', () => {
  it('has no more tabs than renderTabs, shares nothing between them, and ends with the downloader', async () => {
    const chromium = tracedChromium();
    const { render, close } = renderer({ chromium: chromium.path, renderTabs: 2 });
    onTestFinished(close);
    const pages = await site({
      '*': () => scripted(`say(localStorage.length); localStorage.a = 1; await get('${data.origin}')`),
    });
    // The first tab is held until the second is open too.
    const data = await site({
      '/': () =>
        until(() => expect(data.load.most).toBeGreaterThan(1))
          .then(() => sleep(300))
          .then(() => ''),
    });
    const results = await Promise.all(range(4, (index) => render(`${pages.origin}/${index}`)));

    expect([results.flatMap(({ said }) => said), data.load.most]).toEqual([['0', '0', '0', '0'], 2]);
    expect(chromium.processes().some(({ args }) => args.includes('--no-sandbox'))).toBe(process.getuid() === 0);
    await close();
    await chromium.allEnded();
    expect(chromium.pids()).toHaveLength(1);
  });

  it('is replaced when it or a tab crashes, and the page is not downloaded again', async () => {
    const chromium = tracedChromium();
    const { render, fault, close } = renderer({ chromium: chromium.path });
    onTestFinished(close);
    const killTabs = () => {
      for (const { pid, args } of chromium.processes())
        if (args.includes('--type=renderer')) spawnSync('kill', ['-9', String(pid)]);
    };
    const server = await site({
      '/': scripted(`say(await get('/data' + location.search))`),
      '/data': (_, nth, { url }) => {
        if (url.endsWith('always') || (url.endsWith('tab') && nth === 1)) return killTabs();
        return nth === 1 ? process.kill(chromium.pids()[0], 'SIGKILL') : 'whole';
      },
    });

    expect((await render(`${server.origin}/?tab`)).said).toEqual(['whole']);
    expect(await fault(`${server.origin}/?always`)).toMatchObject({
      message: "the browser's tab crashed",
      retryable: true,
    });
    expect((await render(`${server.origin}/?browser`)).said).toEqual(['whole']);
    expect([chromium.pids().length, server.hits('/?browser').length]).toEqual([2, 1]);
  });

  it.each([
    ['Ctrl-C', 'SIGINT', [130, null], [{ said: 'drained' }]],
    ['kill -9', 'SIGKILL', [null, 'SIGKILL'], []],
  ])('is not left running after %s', async (_, signal, exit, items) => {
    const chromium = tracedChromium();
    const server = await site({
      '/': scripted(`const sent = get('/signal'); if (${signal === 'SIGKILL'}) for (;;); await sent; say('drained')`),
      '/signal': () => {
        // A terminal signals the whole process group.
        process.kill(-Number(child.pid), signal);
        return signal === 'SIGINT' ? 'sent' : hang();
      },
    });
    const folder = scratchFolder({
      'out.jsonl': '',
      'spider.ts': spiderSource(`startUrls = ['${server.origin}/']; render = true; settings = { robots: false };
        *parse(page: Page) { yield { said: page.get('p::text') }; yield page.follow('/next'); }`),
    });
    const child = spawn(process.execPath, [WEIR, 'crawl', 'spider.ts', '-o', 'out.jsonl'], {
      cwd: folder,
      env: { ...process.env, WEIR_CHROMIUM: chromium.path, TMPDIR: folder },
      stdio: 'ignore',
      detached: true,
    });
    onTestFinished(() => void child.kill('SIGKILL'));

    expect(await once(child, 'exit')).toEqual(exit);
    await chromium.allEnded();
    expect(chromium.pids()).toHaveLength(1);
    expect(readItems(folder, 'out.jsonl')).toEqual(items);
  });
});
