import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ALL_FILES, appended, numbered, Run } from '../../support/outputs.js';
import { GROWING, OLD, paused } from './resume.fixtures.js';

describe.each(ALL_FILES)('%s', (name) => {
  const old = name === 'a.parquet' ? [] : OLD;

  it.each([
    ['append', 'append'],
    ['append', 'replace'],
    ['replace', 'append'],
    ['replace', 'replace'],
  ])('is valid when paused in mode %s, and complete when resumed in mode %s', async (first, second) => {
    const run = await paused(name, { old, mode: first });
    expect(await run.read(name)).toEqual([...(first === 'append' ? old : []), ...numbered(0, 3)]);
    await run.attempt({ [second]: [name] }, [], 'paused');
    await run.attempt({ [second]: [name] }, numbered(3, 5));
    expect(await run.read(name)).toEqual([...(first === 'append' && second === first ? old : []), ...numbered(0, 5)]);
    expect(run.notes).toEqual([]);
  });

  it('gets all the items if it is named only on resuming, or was deleted', async () => {
    const run = await paused(name);
    rmSync(run.path(name));
    await run.attempt({ append: [name, `b${name}`] }, numbered(3, 5));
    expect([await run.read(name), await run.read(`b${name}`)]).toEqual([numbered(0, 5), numbered(0, 5)]);
  });

  it('is known again after it was renamed', async () => {
    const run = await paused(name, { old });
    renameSync(run.path(name), run.path(`b${name}`));
    await run.attempt({ append: [`b${name}`] }, numbered(3, 5));
    expect(await run.read(`b${name}`)).toEqual([...old, ...numbered(0, 5)]);
  });
});

describe.each([...GROWING, 'a.csv'])('%s, changed between two attempts,', (name) => {
  it('keeps what another run appended', async () => {
    const run = await paused(name);
    await new Run(run.folder).attempt({ append: [name] }, OLD);
    await run.attempt({ append: [name] }, numbered(3, 5));
    expect(await run.read(name)).toEqual([...numbered(0, 3), ...OLD, ...numbered(3, 5)]);
  });

  it('keeps an edit, and says that it saw it', async () => {
    const run = await paused(name);
    writeFileSync(run.path(name), run.text(name).replace('item 1', 'edited by hand'));
    await run.attempt({ append: [name] }, numbered(3, 5));
    expect(await run.read(name)).toEqual(numbered(0, 5).with(1, { ...numbered(1, 2)[0], id: 'edited by hand' }));
    expect(run.notes).toEqual([expect.stringContaining('has changed since the run stopped')]);
  });

  it('is refused untouched if it lost items', async () => {
    const run = await paused(name);
    const shorter = (await appended(name, undefined, numbered(1, 3))).text(name);
    writeFileSync(run.path(name), shorter);
    await expect(run.open({ append: [name] })).rejects.toThrow(/Can't resume.*held 3 items, and now has 2.*Move it/);
    expect(run.text(name)).toBe(shorter);
  });
});

it('goes on with a CSV file that a spreadsheet saved again', async () => {
  const run = await new Run().attempt({ append: ['a.csv'] }, [{ a: 1, b: 2 }], 'paused');
  writeFileSync(run.path('a.csv'), '\ufeffb;a\r\n2;1');
  await run.attempt({ append: ['a.csv'] }, [{ a: 3, b: 4 }]);
  expect(run.text('a.csv')).toBe('\ufeffb;a\r\n2;1\r\n4;3\r\n');
});

it("never cuts half a line that isn't the run's", async () => {
  const run = await paused('a.jsonl');
  appendFileSync(run.path('a.jsonl'), '{"mine":');
  await expect(run.open({ append: ['a.jsonl'] })).rejects.toThrow('last line is cut short');
  expect(run.text('a.jsonl')).toMatch(/\{"mine":$/);
});

it("never replaces a Parquet file that is no longer the run's", async () => {
  const run = await paused('a.parquet');
  await new Run(run.folder).attempt({ replace: ['a.parquet'] }, OLD);
  await expect(run.open({ append: ['a.parquet'] })).rejects.toThrow("can't be added to");
});

it.each(['a.jsonl', 'a.csv'])('refuses %s if it has items that the store lacks', async (name) => {
  const run = await paused(name);
  run.commits = [];
  await expect(run.open({ append: [name] })).rejects.toThrow('the store has since lost');
});
