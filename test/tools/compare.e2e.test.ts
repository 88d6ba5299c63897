import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openChromium } from '../../src/tools/compare/chromium.js';
import { EngineComparison } from '../../src/tools/compare/comparison.js';
import { librariesAt } from '../../src/tools/compare/libraries.js';
import { site } from '../support/crawling.js';
import { CHECKOUT, scratchFolder, weir } from '../support/harness.js';
import { describeNeeding, describeWithChromium } from '../support/needs.js';

const BENCH = join(CHECKOUT, 'bench');
const LIBRARIES = 'cheerio,htmlparser2,node-html-parser';
const WELL_FORMED = `<!doctype html><html><head><title>t</title></head><body>
<div CLASS='card' data-x=a&amp;b hidden><a href="/p?a=1&amp;b=2">Café &lt;1&gt;\r\n <b>now</b></a><br/><a>bare</a></div>
<svg viewBox="0 0 1 1"><use xlink:href="#a"></use></svg><form><input name="attributes"></form></body></html>`;
const NO_TBODY = '<table><tr><td>1</td></tr></table>';

async function compareOn(html, query, engines) {
  const comparison = new EngineComparison(query, engines);
  await comparison.add('page', Buffer.from(html));
  return (await comparison.finish()).engines;
}

it('says which engines are not installed, and fails for one that was asked for', async () => {
  const folder = scratchFolder({ 'a.html': NO_TBODY });
  const alone = await weir(folder, ['compare', 'a.html', '--css', 'td'], { PATH: '', CHROME_PATH: '' });
  expect(alone).toMatchObject({ status: 0, stdout: expect.stringMatching(/^weir \S+ +[\d.]+ ms/m) });
  expect(alone.stderr).toMatch(/cheerio is not installed[^]*Not compared with chromium/);
  const asked = await weir(folder, ['compare', 'a.html', '--css', 'td', '--engines', 'cheerio']);
  expect(asked).toMatchObject({ status: 1, stderr: expect.stringContaining("Can't compare with cheerio") });
});

it('says which package Chromium needs, and compares without it', async () => {
  const folder = scratchFolder({
    'a.html': NO_TBODY,
    'hide.cjs': `const Module = require('node:module'), resolve = Module._resolveFilename;
      Module._resolveFilename = (name, ...rest) => resolve(name === 'playwright-core' ? 'not-installed' : name, ...rest);`,
  });
  const variables = { NODE_OPTIONS: '--require ./hide.cjs', CHROME_PATH: process.execPath };
  expect(await weir(folder, ['compare', 'a.html', '--css', 'td'], variables)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^weir \S+ +[\d.]+ ms/m),
    stderr: expect.stringContaining('chromium: it needs the package playwright-core (npm install playwright-core@1).'),
  });
});

describeNeeding(
  "bench's packages (npm ci --prefix bench)",
  existsSync(join(BENCH, 'node_modules/cheerio')),
  'beside libraries',
  () => {
    const open = () => Promise.all(Object.values(librariesAt(BENCH)).map((opener) => opener()));

    it.each([
      ['.card, svg, use', 3],
      ['a::attr(href)', 1],
      ['a::text', 2],
      ['.card ::text', 3],
    ])('sees no difference in how %s is spelt or serialized', async (query, results) => {
      for (const engine of await compareOn(WELL_FORMED, query, await open()))
        expect(engine).toMatchObject({ results, differences: [], failures: [] });
    });

    it("lists the pages on which results differ, with the project's own copies", async () => {
      const latin1 = Buffer.from('<meta charset=latin1><table><tbody><tr><td>é</td></tr></tbody></table>', 'latin1');
      const folder = scratchFolder({ 'pages/bare.html': NO_TBODY, 'pages/full.html': latin1 });
      symlinkSync(join(BENCH, 'node_modules'), join(folder, 'node_modules'));
      const args = ['compare', 'pages', '--css', 'tbody td', '--engines', LIBRARIES];
      const { engines } = JSON.parse((await weir(folder, [...args, '--json'])).stdout);
      expect(engines.map(({ name, differences }) => [name, differences.map(({ page }) => page)])).toEqual([
        ['weir', []],
        ['cheerio', []],
        ['htmlparser2', ['pages/bare.html']],
        ['node-html-parser', ['pages/bare.html']],
      ]);
      for (const { ms } of engines) expect(ms).toBeGreaterThan(0);
      expect((await weir(folder, args)).stdout).toMatch(
        /htmlparser2 differs from weir on 1 page:\n  pages\/bare.html: 0 results/,
      );
    });

    it('gives no time for an engine that refuses the selector', async () => {
      const [, cheerio] = await compareOn(NO_TBODY, 'td:dir(ltr)', (await open()).slice(0, 1));
      expect(cheerio).toMatchObject({ ms: 0, failures: [{ page: 'page' }], differences: [] });
    });
  },
);

describeWithChromium('beside Chromium', () => {
  it('agrees, loads nothing and runs no script', async () => {
    const { origin, log } = await site({ '*': '' });
    const html = `${WELL_FORMED}<meta http-equiv=refresh content="0;url=${origin}/r"><link rel=stylesheet href=${origin}/s>
      <link rel=preload as=image href=${origin}/p><img src=${origin}/i onerror="this.remove()"><iframe src=${origin}/f></iframe>
      <video src=${origin}/v></video><script src=${origin}/j></script><noscript><p>off</p></noscript>
      <script>document.write('<p>written</p>'); fetch('${origin}/x')</script>`;
    const chromium = await openChromium(null, () => {});
    try {
      const [ours, theirs] = await compareOn(html, '*', [chromium]);
      expect(theirs).toMatchObject({ results: ours.results, differences: [], failures: [] });
      expect(theirs.ms).toBeGreaterThan(0);
      expect((await chromium.find(Buffer.from(html), 'p')).map(({ text }) => text)).toEqual(['off']);
      expect((await compareOn(html, 'a:contains("x")', [chromium]))[1].failures).toHaveLength(1);
    } finally {
      await chromium.close();
    }
    expect(log).toEqual([]);
  });
});
