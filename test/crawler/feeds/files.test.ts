import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, it, vi } from 'vitest';
import { parseLines, scratchFolder } from '../../support/harness.js';
import { describeNeeding } from '../../support/needs.js';
import { ALL_FILES, appended, numbered, Run } from '../../support/outputs.js';

const OLD = numbered(100, 101);

async function holdingOld(name) {
  return new Run((await appended(name, undefined, OLD)).folder);
}

/** An open run whose first item has reached the file. */
async function running(name) {
  const run = new Run();
  const outputs = await run.open({ append: [name] });
  run.commit(numbered(0, 1));
  outputs.wake();
  await vi.waitFor(async () => expect(await run.read(name)).toEqual(numbered(0, 1)));
  return { run, outputs };
}

describe.each(ALL_FILES)('replacing %s', (name) => {
  it.each([
    ['failed', [], OLD],
    ['paused', [], OLD],
    ['abandoned', numbered(0, 1), OLD],
    ['limited', [], OLD],
    ['limited', numbered(0, 1), numbered(0, 1)],
    ['succeeded', [], []],
  ])('by a run that %s with %j', async (ending, items, expected) => {
    const run = await (await holdingOld(name)).attempt({ replace: [name] }, items, ending);
    expect(await run.read(name)).toEqual(expected);
    expect(fs.readdirSync(run.folder)).toEqual([name]);
  });

  it.each(['failed', 'paused'])(
    'is left by a run that %s, whose items go beside it until it succeeds',
    async (ending) => {
      const run = await (await holdingOld(name)).attempt({ replace: [name] }, numbered(0, 1), ending);
      expect([await run.read(name), await run.read(name.replace('a.', 'a.run-1.'))]).toEqual([OLD, numbered(0, 1)]);
      await run.attempt({ replace: [name] }, numbered(1, 2));
      expect([await run.read(name), fs.readdirSync(run.folder)]).toEqual([numbered(0, 2), [name]]);
    },
  );

  it('is written again by the run that made it, unless another has replaced it since', async () => {
    const run = await new Run().attempt({ replace: [name] }, numbered(0, 1), 'paused');
    await run.attempt({ replace: [name] }, numbered(1, 2), 'failed');
    expect(await run.read(name)).toEqual(numbered(0, 2));
    await new Run(run.folder).attempt({ replace: [name] }, OLD);
    await run.attempt({ replace: [name] }, numbered(2, 3), 'failed');
    expect(await run.read(name)).toEqual(OLD);
  });

  it('leaves no file if there was none, and the run failed with nothing', async () => {
    expect(fs.readdirSync((await new Run().attempt({ replace: [name] }, [], 'failed')).folder)).toEqual([]);
  });
});

describe.each(['a.jsonl', 'a.json', 'a.xml'])('%s', (name) => {
  it('is put back as it was when the run is abandoned', async () => {
    const run = await holdingOld(name);
    const before = run.text(name);
    const outputs = await run.open({ append: [name] });
    run.commit(numbered(0, 2));
    outputs.wake();
    await vi.waitFor(async () => expect(await run.read(name)).toHaveLength(3));
    await outputs.close('abandoned');
    expect(run.text(name)).toBe(before);
  });

  it('stops the run if it is deleted meanwhile, and is whole after a resume', async () => {
    const { run, outputs } = await running(name);
    fs.rmSync(run.path(name));
    run.commit(numbered(1, 2));
    outputs.wake();
    await vi.waitFor(() => expect(run.errors).toHaveLength(1));
    await expect(outputs.close('failed')).rejects.toThrow('moved, deleted or replaced');
    expect(await (await run.attempt({ append: [name] }, [])).read(name)).toEqual(numbered(0, 2));
  });
});

it('shares JSON Lines with another writer', async () => {
  const { run, outputs } = await running('a.jsonl');
  fs.appendFileSync(run.path('a.jsonl'), JSON.stringify(OLD[0]));
  run.commit(numbered(1, 2));
  await outputs.close('paused');
  await run.attempt({ append: ['a.jsonl'] }, numbered(2, 3));
  expect(await run.read('a.jsonl')).toEqual([...numbered(0, 1), ...OLD, ...numbered(1, 3)]);
});

it('stops before it would spoil a JSON file that another run added to', async () => {
  const { run, outputs } = await running('a.json');
  await new Run(run.folder).attempt({ append: ['a.json'] }, OLD);
  run.commit(numbered(1, 2));
  await expect(outputs.close('succeeded')).rejects.toThrow('another program changed it');
  await run.attempt({ append: ['a.json'] }, []);
  expect(await run.read('a.json')).toEqual([...numbered(0, 1), ...OLD, ...numbered(1, 2)]);
});

it('keeps the items of two runs that append to one CSV file at once', async () => {
  const folder = scratchFolder();
  await Promise.all([0, 1].map((n) => new Run(folder).attempt({ append: ['a.csv'] }, numbered(n, n + 1))));
  expect((await new Run(folder).read('a.csv')).map(({ id }) => id).sort()).toEqual(['item 0', 'item 1']);
});

describe('names', () => {
  it("keeps a replaced file's mode, and writes through a link", async () => {
    const run = await holdingOld('a.csv');
    fs.chmodSync(run.path('a.csv'), 0o640);
    fs.symlinkSync('a.csv', run.path('link.csv'));
    fs.symlinkSync('new/b.csv', run.path('dangling.csv'));
    await run.attempt({ replace: ['link.csv', 'dangling.csv'] }, numbered(0, 1));
    expect(['link.csv', 'dangling.csv'].map((name) => fs.readlinkSync(run.path(name)))).toEqual(['a.csv', 'new/b.csv']);
    expect([await run.read('a.csv'), await run.read('new/b.csv')]).toEqual([numbered(0, 1), numbered(0, 1)]);
    expect(fs.statSync(run.path('a.csv')).mode & 0o777).toBe(0o640);
  });

  it('takes the format from a suffix, or an extension in any case', async () => {
    const run = await new Run().attempt({ append: ['a.txt:csv', 'b.CSV', 'c:d.ndjson'] }, [{ a: 1 }]);
    expect(['a.txt', 'b.CSV', 'c:d.ndjson'].map((name) => run.text(name))).toEqual(['a\n1\n', 'a\n1\n', '{"a":1}\n']);
  });

  it.each([
    [['a.csv', 'a.csv'], /Two outputs go to/],
    [['a.csv', 'soft.csv'], /are the same file/],
    [['a.csv', 'hard.csv'], /are the same file/],
    [['new.csv', 'here/new.csv:json'], /are the same file/],
    [['a.ods'], /Can't tell the format/],
    [['a.gz'], /Can't tell the format/],
    [['a.parquet.gz'], /compressed already/],
    [['here'], /is a folder/],
    [['a.csv/b.csv'], /Can't write to .*not a directory/],
    [['loop.csv'], /Can't write to .*symbolic links/],
  ])('refuses %j', async (replace, reason) => {
    const run = await holdingOld('a.csv');
    fs.symlinkSync('a.csv', run.path('soft.csv'));
    fs.symlinkSync('.', run.path('here'));
    fs.symlinkSync('loop.csv', run.path('loop.csv'));
    fs.linkSync(run.path('a.csv'), run.path('hard.csv'));
    await expect(run.open({ replace })).rejects.toThrow(reason);
  });
});

describe('pipes', () => {
  async function toFifo(reader, others = []) {
    const run = new Run();
    execFileSync('mkfifo', [run.path('fifo')]);
    const outputs = await run.open({ replace: ['fifo', ...others] });
    const child = spawn(reader[0], [...reader.slice(1), run.path('fifo')]);
    run.commit(numbered(0, 10_000));
    outputs.wake();
    return { run, outputs, read: text(child.stdout), exited: once(child, 'exit') };
  }

  it('waits for the reader of a FIFO, and leaves it a FIFO', async () => {
    const { run, outputs, read } = await toFifo(['cat']);
    await outputs.close('succeeded');
    expect(parseLines(await read)).toEqual(numbered(0, 10_000));
    expect(fs.statSync(run.path('fifo')).isFIFO()).toBe(true);
  });

  it('says when the only reader has left', async () => {
    const { run, outputs } = await toFifo(['head', '-1']);
    await vi.waitFor(() => expect(run.isUnwanted).toBe(true));
    await outputs.close('paused');
  });

  it('stops waiting for a stalled reader when the run is abandoned', async () => {
    const run = new Run();
    execFileSync('mkfifo', [run.path('fifo')]);
    const reader = fs.openSync(run.path('fifo'), fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
    run.commit(numbered(0, 10_000));
    const outputs = await run.open({ replace: ['fifo'] });
    await vi.waitFor(() => fs.readSync(reader, Buffer.alloc(1)));
    await expect(outputs.close('abandoned')).resolves.toEqual([]);
    fs.closeSync(reader);
  });

  it('goes on with a file when a reader leaves', async () => {
    const { run, outputs, exited } = await toFifo(['head', '-1'], ['a.csv']);
    await exited;
    await outputs.close('succeeded');
    expect([run.isUnwanted, (await run.read('a.csv')).length]).toEqual([false, 10_000]);
  });

  describeNeeding('/dev/full', fs.existsSync('/dev/full'), 'that is full', () => {
    it('completes the other outputs when a device is full', async () => {
      const run = new Run();
      await expect(run.attempt({ replace: ['/dev/full', 'a.csv'] }, OLD)).rejects.toThrow(
        "Can't write to /dev/full: no space left on device (ENOSPC).",
      );
      expect(await run.read('a.csv')).toEqual(OLD);
    });
  });
});
