/** Runs spider classes through the public `crawl()`, in this process. */
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { crawl, CrawlError } from '../../src/index.js';
import { CHECKOUT, scratchFolder, spiderSource } from './harness.js';

export function quickSettings(more = {}) {
  return { delayMs: 0, retryDelayMs: 1, robots: false, dataDir: join(scratchFolder(), '.weir'), ...more };
}

/** `error` is set for a crawl that ran and failed. Any other error is thrown. */
export async function collect(spider, { settings = quickSettings(), ...options } = {}) {
  const [items, lines] = [[], []];
  const run = crawl(spider, { settings, log: (line) => lines.push(line), ...options });
  try {
    for await (const item of run) items.push(item);
    return { items, lines, summary: await run.finished() };
  } catch (error) {
    if (error instanceof CrawlError) return { items, lines, summary: error.summary, error };
    throw error;
  }
}

export const pathOf = ({ url }) => new URL(url).pathname + new URL(url).search;

export const sorted = (values) => values.toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));

/** A folder for the command, with `spider.ts`, which may import the checkout's packages. */
export function spiderFolder(members, imports = '') {
  const settings = 'settings = { delayMs: 0, retryDelayMs: 1, robots: false };';
  const folder = scratchFolder({ 'spider.ts': `${imports}\n${spiderSource(`${settings}\n${members}`)}` });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}
