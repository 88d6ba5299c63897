import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { serveInspector } from '../../../src/tools/ui/server.js';
import { launchChromium } from '../../support/chromium.js';
import { parseLines, scratchFolder, spiderSource, weir } from '../../support/harness.js';

/** A project whose spider, `shop`, has these members. */
export function projectWith(members, settings = '') {
  const own = `settings = { delayMs: 0, retries: 0, robots: false, perHost: 1, ${settings} };`;
  return scratchFolder({ 'spiders/shop.ts': spiderSource(`${own}\n${members}`, 'shop') });
}

export async function crawlIn(folder, args = [], status = 0) {
  const result = await weir(folder, ['crawl', 'shop', ...args]);
  expect(result.status, result.stderr).toBe(status);
}

export async function inspect(root, options = {}) {
  const project = { workingFolder: root, root, dataDir: join(root, '.weir'), overrides: {}, args: {} };
  const server = await serveInspector({ port: 0, ...project, ...options });
  onTestFinished(() => server.close());
  const send = (question, parameters = {}, init = {}) =>
    fetch(`${server.url}api/${question}?${new URLSearchParams(parameters).toString()}`, init);
  const lastLine = async (question, parameters = {}) =>
    parseLines(await (await send(question, parameters)).text()).at(-1);
  async function ask(question, parameters = {}) {
    const line = await lastLine(question, parameters);
    expect(line.kind, line.message).toBe('whole');
    return line.value;
  }
  const positionOf = async (run, path) =>
    (await ask('requests', { run, search: path })).rows.find(({ url }) => new URL(url).pathname === path).place[0];
  return { ...server, send, lastLine, ask, positionOf };
}

/** A tab that fails the test if the app throws. */
export async function openTab() {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const tab = await browser.newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
  const errors = [];
  tab.on('pageerror', (error) => errors.push(error.stack)).setDefaultTimeout(60_000);
  onTestFinished(() => expect(errors).toEqual([]));
  const expectText = (selector, text) =>
    expect
      .poll(async () => (await tab.locator(selector).allInnerTexts()).join('\n').replaceAll(/\s+/g, ' ').trim())
      .toMatch(text);
  const highlights = (nth = 0) =>
    tab.locator('iframe').nth(nth).contentFrame().locator('[data-weir-match]').allInnerTexts();
  return { tab, expectText, highlights, frame: tab.frameLocator('iframe') };
}

/** Of every file that holds data. LMDB's lock files hold none. */
export function digestStore(root) {
  const folder = join(root, '.weir');
  const names = readdirSync(folder, { recursive: true }).filter(
    (name) => !name.endsWith('-lock') && statSync(join(folder, name)).isFile(),
  );
  return Object.fromEntries(
    names.map((name) => [
      name,
      createHash('sha256')
        .update(readFileSync(join(folder, name)))
        .digest('hex'),
    ]),
  );
}
