import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, it } from 'vitest';
import { crawl, CrawlError, Spider } from '../../../src/index.js';
import { links, range, site, sleep } from '../../support/crawling.js';
import { CHECKOUT, readItems, scratchFolder, spiderSource } from '../../support/harness.js';
import { collect, pathOf, quickSettings } from '../../support/spiders.js';

const ENTRY = JSON.stringify(pathToFileURL(join(CHECKOUT, 'dist/index.js')).href);
const PAGES = 12;
const ALL = range(PAGES, (n) => ({ path: `/${n}` }));

class Chain extends Spider {
  name = 'chain';

  open() {
    this.startUrls = [`${this.args.origin}/0`];
  }

  *parse(page) {
    if (page.source === 'bad') throw new Error('no price');
    yield { path: pathOf(page) };
    yield* page.followAll(page.css('a'));
  }
}

async function chain(routes = {}) {
  const next = async (_, __, { url }) => {
    await sleep(20);
    return url === `/${PAGES - 1}` ? '' : links(`/${Number(url.slice(1)) + 1}`);
  };
  const server = await site({ '*': next, ...routes });
  return { server, options: { args: { origin: server.origin }, settings: quickSettings() } };
}

function node(cwd, script) {
  return promisify(execFile)(process.execPath, ['--input-type=module', '-e', script], { cwd, timeout: 50_000 });
}

describe('crawl()', () => {
  it('gives items while the crawl runs, then its summary', async () => {
    const { server, options } = await chain();
    const run = crawl(Chain, options);
    const [items, fetched] = [[], []];
    for await (const item of run) {
      items.push(item);
      fetched.push(server.log.length);
    }
    expect(items).toEqual(ALL);
    expect(fetched[0]).toBeLessThan(PAGES);
    expect(await run.finished()).toMatchObject({ status: 'finished', pages: PAGES, items: PAGES, errors: 0 });
    await expect(run[Symbol.asyncIterator]().next()).rejects.toThrow('can be read once');
  });

  it('runs with no loop, and writes files', async () => {
    const [{ options }, folder] = [await chain(), scratchFolder()];
    await crawl(new Chain(), { ...options, overwrite: join(folder, 'a.jsonl') }).finished();
    expect(readItems(folder, 'a.jsonl')).toEqual(ALL);
  });

  it('stops on a break, and the same call resumes with all the items and no page fetched twice', async () => {
    const { server, options } = await chain();
    const run = crawl(Chain, options);
    for await (const _ of run) break;
    expect(await run.finished()).toMatchObject({ status: 'stopped' });
    expect((await collect(Chain, options)).items).toEqual(ALL);
    expect(server.log).toHaveLength(PAGES);
  });

  it("throws the signal's reason, and gives no item after it", async () => {
    const [{ server, options }, controller, items] = [await chain(), new AbortController(), []];
    const loop = async () => {
      for await (const item of crawl(Chain, { ...options, signal: controller.signal })) {
        items.push(item);
        controller.abort(new Error('enough'));
      }
    };
    await expect(loop()).rejects.toThrow('enough');
    const fetched = server.log.length;
    await expect(loop()).rejects.toThrow('enough');
    expect([items, server.log.length]).toEqual([[ALL[0]], fetched]);
    expect((await collect(Chain, options)).items).toEqual(ALL);
  });

  it('throws for an abort in the middle of the last batch too', async () => {
    const [{ options }, controller] = [await chain(), new AbortController()];
    const spider = Object.assign(new Chain(), { parse: () => ALL });
    const loop = async () => {
      for await (const _ of crawl(spider, { ...options, signal: controller.signal })) controller.abort();
    };
    await expect(loop()).rejects.toMatchObject({ name: 'AbortError' });
  });

  it('gives what it got, then throws, where the command would exit 1', async () => {
    const { server, options } = await chain({ '/2': 'bad' });
    const { items, error } = await collect(Chain, options);
    expect(items).toEqual(ALL.slice(0, 2));
    expect(error).toBeInstanceOf(CrawlError);
    expect(error).toMatchObject({
      message: `no price\n  in Chain.parse, on ${server.origin}/2\nIf the run is right, accept(spider, 1) publishes it and makes it the baseline.`,
      summary: { status: 'failed' },
    });
  });

  it('runs several spiders at once in one store, and refuses one spider twice', async () => {
    const { options } = await chain();
    const named = (name, more = {}) => collect(Object.assign(new Chain(), { name }, more), options);
    const runs = await Promise.allSettled([
      named('a'),
      named('b', { parse: () => [{ b: 1 }] }),
      named('c'),
      named('a'),
    ]);
    expect(runs.slice(0, 3).map(({ value }) => value?.items)).toEqual([ALL, [{ b: 1 }], ALL]);
    expect(runs[3].reason.message).toMatch(/running/);
  });

  it('names a mistake in the call', async () => {
    expect(() => crawl(Chain, { setings: {} })).toThrow('Did you mean "settings"?');
    await expect(crawl(Chain, { settings: { delay: 0 } }).finished()).rejects.toThrow(
      '"delay" in the settings of crawl()',
    );
    await expect(crawl(Date).finished()).rejects.toThrow('crawl() takes a spider');
  });

  it("finds a project's spider and settings by name, prints nothing, and lets the program end", async () => {
    const { origin } = await site({ '/': '<p>one' });
    const folder = scratchFolder({
      'weir.config.ts': 'export default { delayMs: 0, robots: false };',
      'spiders/a.ts': spiderSource(`startUrls = ['${origin}']; *parse(page) { yield { p: page.get('p::text') }; }`),
    });
    const script = `import { crawl } from ${ENTRY}; for await (const item of crawl('test')) console.log(item.p);`;
    expect(await node(folder, script)).toEqual({ stdout: 'one\n', stderr: '' });
  });
});

it('loads no crawler for a program that only parses', async () => {
  // The bundle has some packages within it, and takes the others by require().
  const script = `import { createRequire } from 'node:module';
    const listLoaded = () => Object.keys(createRequire(import.meta.url).cache).filter((file) => /lmdb|undici|jiti|tough-cookie/.test(file));
    const { parse, crawl } = await import(${ENTRY});
    console.log(parse('<p>one').get('p::text'), listLoaded());
    await crawl('test').finished().catch(() => console.log(listLoaded().length > 0));`;
  expect((await node(scratchFolder(), script)).stdout).toBe('one []\ntrue\n');
});
