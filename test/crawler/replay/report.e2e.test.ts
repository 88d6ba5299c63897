import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, it, onTestFinished } from 'vitest';
import { launchChromium } from '../../support/chromium.js';
import { site } from '../../support/crawling.js';
import { parseLines } from '../../support/harness.js';
import { describeWithChromium } from '../../support/needs.js';
import { editableSpider } from '../../support/reparsing.js';

const TEXT = '</td><script>alert(1)</script><img src=/x onerror=alert(1)>&amp;';

/** A crawl of four items, and a spider that now gives scraped text as a value, a key and a field's name. */
async function changedSpider(text) {
  const host = await site({ '/': JSON.stringify(text) });
  const members = (item) =>
    `key = 'id'; *parse(page) { const text = page.json(); for (const n of [0, 1, 2, 3]) yield ${item}; }`;
  const spider = editableSpider(host.origin, members('{ id: text + n, price: 5 }'));
  await spider.crawl();
  spider.edit(members('{ id: text + n, price: n === 0 ? text : null, [text]: 1 }'));
  return spider;
}

it('prints no control character of a page, and gives programs the exact values', async () => {
  const text = '\x1b[2J\x9b\u202e\n\u00a0';
  const { reparse, run } = await changedSpider(text);
  const { stdout, stderr } = await reparse('--json');
  const all = await run('diff', '1', '2', '--all');
  // oxlint-disable-next-line no-control-regex
  expect(stdout + stderr + all.stdout).not.toMatch(/[\x1b\x9b]/);
  expect(stdout + stderr.slice(stderr.indexOf('Changes from')) + all.stdout).not.toMatch(/[\u202e\u00a0]/);
  expect(stderr).toContain(String.raw`5 -> "\u001b[2J\u009b\u202e\n\u00a0"`);
  expect(JSON.parse(stdout).fields[1]).toMatchObject({ name: 'price', changed: 1, nowEmpty: 3 });
  expect(JSON.parse(stdout).fields[1].samples[0]).toMatchObject({ before: 5, after: text, page: 'same' });
  expect(parseLines((await run('diff', '1', '2', '--all', '--json')).stdout).map(({ key }) => key)).toEqual(
    [0, 1, 2, 3].map((n) => text + n),
  );
});

it('refuses bad options before it makes a run', async () => {
  const { reparse, run } = await changedSpider('');
  const refusals = [
    await reparse('--workers', '1.5'),
    await reparse('--json', '-O', '-'),
    await reparse('--report', 'spiders'),
    await reparse('--against', '9'),
    await run('diff', '1', 'x'),
  ];
  for (const refusal of refusals)
    expect(refusal).toMatchObject({ status: 2, stderr: expect.stringMatching(/^.+\.\n$/) });
  expect(JSON.parse((await run('runs', '--json')).stdout)).toMatchObject([{ id: 1, kind: 'crawl', items: 4 }]);
});

describeWithChromium('the HTML report', () => {
  it('shows fill rates as bars and scraped text as text, and loads nothing', async () => {
    const { reparse, folder } = await changedSpider(TEXT);
    expect(await reparse('--report', 'out/report.html')).toMatchObject({ status: 0 });
    const browser = await launchChromium();
    onTestFinished(() => browser.close());
    const page = await browser.newPage();
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    const url = pathToFileURL(join(folder, 'out/report.html')).href;
    await page.goto(url);

    expect(await page.locator('script, img').count()).toBe(0);
    expect(await page.locator('ins').first().textContent()).toBe(JSON.stringify(TEXT));
    expect(await page.locator('h2').allTextContents()).toEqual(['Fields', 'price', TEXT]);
    const shares = await page
      .locator('.bar i')
      .evaluateAll((bars) => bars.map((bar) => Math.round((bar.offsetWidth / bar.parentElement.offsetWidth) * 4)));
    expect(shares).toEqual([4, 4, 4, 1, 0, 4]);
    expect(requests).toEqual([url]);
  });
});
