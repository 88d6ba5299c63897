import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parseLines, scratchFolder, serve, weir } from '../../support/harness.js';
import { ITEMS, shop, SPIDER } from './release-0452c00/shop.mjs';

/** What the paused crawl of each store has yet to ask for, as `takePageLog` gives it. */
export const LEFT_AT_PAUSE = [
  'GET /gone 404',
  'GET /jug;jsessionid=5F1C ok',
  'GET /pan ok',
  'POST /search ok',
  'GET /api ok',
  'GET /tray ok',
];

/** A project with a copy of a stored `.weir`, and the shop as its proxy. */
export async function openStoredProject(store, spider = SPIDER) {
  const folder = scratchFolder({ 'spiders/shop.ts': spider });
  cpSync(join(import.meta.dirname, store), join(folder, '.weir'), { recursive: true });
  const log = [];
  const { origin } = await serve(shop(log));
  const run = (...args) => weir(folder, args, { http_proxy: origin, no_proxy: '' });
  async function expectAllItems(...args) {
    const { status, stdout, stderr } = await run(...args, '-o', '-');
    expect(status, stderr).toBe(0);
    expect(parseLines(stdout).toSorted((a, b) => a.sku.localeCompare(b.sku))).toEqual(ITEMS);
    return stderr;
  }
  // The stored robots.txt is asked for again once it is a day old.
  const takePageLog = () =>
    log
      .splice(0)
      .filter((line) => !line.includes('/robots.txt'))
      .map((line) => line.replace(/(?:200|304)$/, 'ok'));
  return { folder, log, run, expectAllItems, takePageLog };
}
