import { describe, expect, it } from 'vitest';
import { Spider } from '../../../src/index.js';
import { links, site, sleep } from '../../support/crawling.js';
import { readItems, weir } from '../../support/harness.js';
import { collect, quickSettings, spiderFolder } from '../../support/spiders.js';

class Hooked extends Spider {
  name = 'hooked';
  calls = [];

  async open(start) {
    await sleep(5);
    this.calls.push(start);
    this.startUrls = [this.args.url];
  }

  close(end) {
    this.calls.push(end);
  }

  *parse(page) {
    yield { url: page.url };
    yield* page.followAll(page.css('a'));
  }
}

async function setUp(members = {}) {
  const server = await site({ '/': links('/a'), '/a': '' });
  return { server, spider: Object.assign(new Hooked(), members), args: { url: server.origin } };
}

describe('open() and close()', () => {
  it('surround each attempt at a crawl, and are told how it began and ended', async () => {
    const [{ spider, args }, settings] = [await setUp(), quickSettings({ maxPages: 1 })];
    await collect(spider, { args, settings });
    await collect(spider, { args, settings });
    expect(spider.calls).toMatchObject([
      { kind: 'crawl', isResumed: false, isWorker: false },
      { isResumed: false, summary: { run: 1, status: 'stopped', items: 1 } },
      { isResumed: true },
      { isResumed: true, summary: { run: 1, status: 'finished', items: 2 } },
    ]);
  });

  it('make no request and no close() if open() throws', async () => {
    const { spider, server, args } = await setUp({ open: () => Promise.reject(new Error('no key')) });
    await expect(collect(spider, { args })).rejects.toThrow('no key\n  in Hooked.open');
    expect([spider.calls, server.log]).toEqual([[], []]);
  });

  it('refuse to be generators, whose bodies would never run', async () => {
    const { spider, args } = await setUp({ *open() {} });
    await expect(collect(spider, { args })).rejects.toThrow("open() is a hook, and can't be a generator");
  });

  it('tell close() of the error that ended a run, and keep that error if close() throws too', async () => {
    const { spider, args } = await setUp({ sinks: [{ name: 'db', write: () => Promise.reject(new Error('gone')) }] });
    spider.close = ({ error, summary }) => Promise.reject(new Error(`told: ${error.message}, ${summary}`));
    const lines = [];
    await expect(collect(spider, { args, log: (line) => lines.push(line) })).rejects.toThrow(/^The sink "db" failed/);
    expect(lines.at(-1)).toContain('told: The sink "db" failed to write: gone, undefined');
  });

  it('call a close() that threw again on the next command, which appends nothing twice', async () => {
    const server = await site({ '/': '' });
    const folder = spiderFolder(`startUrls = ['${server.origin}'];
      *parse() { yield { n: 1 }; }
      close({ summary }) { if (process.env.BREAK) throw new Error('no mail'); console.log(summary.status); }`);
    const command = ['crawl', 'spider.ts', '-o', 'a.jsonl'];
    expect(await weir(folder, command, { BREAK: '1' })).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/no mail\n {2}in Test.close \(spider.ts:\d+\)/),
    });
    expect(await weir(folder, command)).toMatchObject({ status: 0, stdout: 'finished\n' });
    expect([readItems(folder, 'a.jsonl'), server.log.length]).toEqual([[{ n: 1 }], 1]);
  });

  it('run on each thread of a reparse, where only the main one gets the summary', async () => {
    const { origin } = await site({ '/': links('/a'), '/a': '' });
    const folder = spiderFolder(
      `startUrls = ['${origin}'];
      parallel = true;
      open({ kind, isWorker }) { appendFileSync(kind, JSON.stringify(['open', isWorker]) + '\\n'); }
      close({ kind, isWorker, summary }) { appendFileSync(kind, JSON.stringify(['close', isWorker, summary?.pages]) + '\\n'); }
      *parse(page) { yield* page.followAll(page.css('a')); }`,
      "import { appendFileSync } from 'node:fs';",
    );
    await weir(folder, ['crawl', 'spider.ts']);
    await weir(folder, ['reparse', 'spider.ts', '--workers', '2']);
    const calls = readItems(folder, 'reparse');
    expect([calls[0], calls.at(-1)]).toEqual([
      ['open', false],
      ['close', false, 2],
    ]);
    expect(calls.slice(1, -1).map(String).toSorted()).toEqual(['close,true,', 'close,true,', 'open,true', 'open,true']);
  });
});
