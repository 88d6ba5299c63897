import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { ProcessRegistry } from '../../../src/crawler/storage/process-registry.js';
import { prune } from '../../../src/crawler/storage/prune.js';
import { Store } from '../../../src/crawler/storage/store.js';
import { chooseRuns, timeBefore } from '../../../src/tools/cache/prune-choice.js';
import { importBytes, responseRecord } from '../../support/archives.js';
import { links, project, site } from '../../support/crawling.js';
import { weir } from '../../support/harness.js';
import { bodiesOf, logsOf, noise, sizeOf, twoRuns } from './upkeep.fixtures.js';

describe('damage', () => {
  it('is named by verify, counts as missing, and is mended by the next crawl', async () => {
    const body = noise('body', 500);
    const { origin } = await site({
      '/': links('/body', '/record', '/sound'),
      '/body': (response) => void response.end(body),
      '/record': (response) => void response.setHeader('x-mark', 'MARK').end('record'),
      '/sound': 'sound',
    });
    const { dataDir, crawl, reparse } = project({ startUrls: [`${origin}/`] });
    await crawl();
    const verify = () => weir(join(dataDir, '..'), ['cache', 'verify']);
    expect(await verify()).toMatchObject({ status: 0, stdout: 'Checked 4 pages: none damaged.\n' });

    const file = readFileSync(logsOf(dataDir)[0]);
    for (const mark of [body.subarray(100, 120), 'MARK']) for (let at; (at = file.indexOf(mark)) !== -1;) file[at] ^= 1;
    writeFileSync(logsOf(dataDir)[0], file);
    const { status, stdout } = await verify();
    expect(status).toBe(1);
    expect(stdout).toContain(`Damaged in run 1: ${origin}/body: its body fails its checksum`);
    expect(stdout).toContain(`Damaged in run 1: ${origin}/record: its record fails its checksum`);
    const { paths, failures } = await reparse();
    expect(paths.toSorted()).toEqual(['/', '/sound']);
    expect(failures.map(({ kind }) => kind)).toEqual(['missing', 'missing']);

    await crawl();
    expect((await verify()).stdout).toMatch(/^Damaged in run 1: \S+\/record: .*\nChecked 8 pages: 1 damaged/);
  });
});

describe('prune', () => {
  it('gives the space back, keeps shared bodies, and never reuses a number', async () => {
    const { folder, dataDir, kept } = await twoRuns();
    const before = sizeOf(dataDir);
    expect((await weir(folder, ['cache', 'prune', '--run', '1', '--dry-run'])).stdout).toContain('Would remove run 1');
    expect(sizeOf(dataDir)).toBe(before);
    expect((await weir(folder, ['cache', 'prune', '--run', '1'])).stdout).toContain('Removed 1 run.');
    expect(sizeOf(dataDir)).toBeLessThan(before / 10);
    for (const file of [join(dataDir, 'pages.mdb'), ...logsOf(dataDir)])
      expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(await bodiesOf(dataDir, 2)).toEqual(kept);

    await weir(folder, ['cache', 'prune', '--older-than', '0s']);
    expect(readFileSync(join(dataDir, 'ledger.mdb')).includes('a.test')).toBe(false);
    await importBytes(responseRecord('http://a.test/', 'new'), { dataDir });
    expect(await bodiesOf(dataDir, 3)).toEqual(['6e6577']);
  });

  it('leaves a paused crawl able to resume', async () => {
    const { origin } = await site({ '/': links('/a', '/b', '/c'), '*': 'same' });
    const { dataDir, crawl, reparse } = project({ startUrls: [`${origin}/`] }, { concurrency: 1 });
    await crawl();
    await crawl({ maxPages: 2 });
    await prune(dataDir, null, (all) => chooseRuns(all, { runs: [1] }));
    expect(await crawl()).toMatchObject({ isResumed: true, run: { id: 2 } });
    expect((await reparse()).paths.toSorted()).toEqual(['/', '/a', '/b', '/c']);
  });

  it('waits its turn: it refuses while the store is open, and keeps others out', async () => {
    const { folder, dataDir } = await twoRuns();
    const reader = new Store(dataDir);
    const refused = await weir(folder, ['cache', 'prune', '--run', '1']).finally(() => reader.close());
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining(`in use by process ${process.pid}`) });
    expect(await bodiesOf(dataDir, 1)).toHaveLength(200);
    const pruning = new ProcessRegistry(dataDir, 'prune');
    expect(() => new Store(dataDir)).toThrow(/is being pruned/);
    pruning.leave();

    const foreign = join(dataDir, 'users', 'use.1..elsewhere.0');
    writeFileSync(foreign, '');
    await expect(prune(dataDir, null, () => [])).rejects.toThrow(/another container/);
    utimesSync(foreign, 0, 0);
    await prune(dataDir, null, () => []);
    expect(existsSync(foreign)).toBe(false);
  });

  it('never takes a run whose pages a run that stays reads', () => {
    const run = (id, startedAt, replays = null, more = {}) => ({
      id,
      spider: 'a',
      kind: replays ? 'reparse' : 'crawl',
      replays,
      startedAt,
      stoppedAt: null,
      ...more,
    });
    const all = [
      run(6, 90, 3),
      run(5, 40, null, { spider: 'b' }),
      run(4, 35, 3, { fetchesMissing: true }),
      run(3, 30),
      run(2, 20, 1),
      run(1, 10),
    ];
    const ids = (rules) => chooseRuns(all, { runs: [], ...rules }).map(({ id }) => id);
    expect(ids({ before: 50 })).toEqual([5, 2, 1]);
    expect(ids({ before: 50, spider: 'a' })).toEqual([2, 1]);
    expect(ids({ keep: 1 })).toEqual([2, 1]);
    expect(ids({ runs: [3] })).toEqual([6, 4, 3]);
    expect(ids({ runs: [2] })).toEqual([2]);
    expect(() => ids({ runs: [4] })).toThrow(/run 6 reads/);
    expect(() => ids({ runs: [9] })).toThrow(/no run 9/);
  });

  it('reads an age or a date, and guesses no unit', () => {
    expect(['2h', '1 day', '1970-01-02'].map((age) => timeBefore(age, 1e9))).toEqual([
      1e9 - 7_200_000,
      1e9 - 86_400_000,
      86_400_000,
    ]);
    for (const age of ['30', '1M', '3 months', '01/02/2024']) expect(() => timeBefore(age, 0)).toThrow(/takes an age/);
  });
});
