/** Runs the guide's price monitor through its three days, and then from its crontab and its systemd unit. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { servePracticeSite } from '../../src/tools/practice/server.js';
import { readItems, scratchFolder, weir, writeFiles } from '../support/harness.js';
import { freePort } from '../support/redis.js';
import { readBlocks } from './manual.js';

const BLOCKS = readBlocks('docs/guides/daily-runs.md');
const blocksIn = (wanted) => BLOCKS.filter(({ language }) => language === wanted).map(({ code }) => code);
const toLines = (text) => text.trim().split('\n');

async function openProject() {
  const port = Number(await freePort());
  const folder = scratchFolder({ 'spiders/shop.ts': blocksIn('ts')[0].replace('8123', port) });
  let site;
  onTestFinished(() => site?.close());
  async function run(line, cwd = folder) {
    const args = line.replaceAll('/srv/monitor', folder).replaceAll("'", '').split('weir ')[1].split(' ');
    if (args[0] === 'practice') {
      await site?.close();
      site = await servePracticeSite({ port, products: 120, day: Number(args[2]) });
      return '';
    }
    const { status, stdout, stderr } = await weir(cwd, args, { WEIR_RETRY_DELAY_MS: '1' });
    expect(status, `${line}\n${stderr}`).toBe(0);
    return stdout + stderr;
  }
  return { folder, port, run };
}

it('prints and writes what the guide shows on each day', async () => {
  const { folder, run } = await openProject();
  const printed = [];
  for (const [day, script] of blocksIn('sh').entries())
    for (const line of toLines(script)) printed[day] = (printed[day] ?? '') + (await run(line));
  expect(readItems(folder, 'day-1.jsonl').map(({ change }) => change)).toEqual(Array(120).fill('added'));
  for (const day of [2, 3]) {
    expect(printed[day - 1]).toContain(blocksIn('text')[day - 2]);
    const written = readFileSync(join(folder, `day-${day}.jsonl`), 'utf8').replaceAll(/(?<="at":")[^"]+/g, '...');
    expect(toLines(written).toSorted()).toEqual(toLines(blocksIn('jsonl')[day - 2]).toSorted());
  }
  expect(printed[2]).toContain('Changes from crawl 2 to crawl 3: 0 items added, 1 gone, 0 changed');
});

it("runs the template's spider from the crontab and from the unit", async () => {
  const { folder, port, run } = await openProject();
  await weir(folder, ['generate', 'outlet', `127.0.0.1:${port}`, '--template', 'monitor']);
  writeFiles(folder, { 'weir.config.ts': blocksIn('ts')[1] });
  await run('weir practice --day 1');
  const cron = /npx weir .*(?= 2>>)/.exec(blocksIn('text')[2])[0];
  expect(await run(cron.replace('shop', 'shop outlet'))).toMatch(/^\[outlet\] +sold out +13$/m);
  await run('weir practice --day 3');
  expect(await run(/ExecStart=.*/.exec(blocksIn('ini')[0])[0], scratchFolder())).toContain(
    '1 added, 1 changed, 1 gone',
  );
  const names = readdirSync(join(folder, 'changes')).map((name) => name.replace(/\d{4}-\d\d-\d\d-\d/, 'DATE-RUN'));
  expect(names.toSorted()).toEqual(['DATE-RUN.jsonl', 'outlet-DATE-RUN.jsonl', 'shop-DATE-RUN.jsonl']);
});
