import fs, { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { describe, expect, it, vi } from 'vitest';
import { scratchFolder } from '../../support/harness.js';
import { ALL_FILES, numbered } from '../../support/outputs.js';
import { GROWING, OLD, paused } from './resume.fixtures.js';

/** Calls `onEach` before and after each call that changes a file, which is where a kill could tell. */
async function watchingFiles(onEach, action) {
  const spies = ['writeFileSync', 'renameSync', 'truncateSync', 'rmSync'].map((name) => {
    const original = fs[name];
    return vi.spyOn(fs, name).mockImplementation((...args) => {
      onEach();
      original(...args);
      onEach();
    });
  });
  syncBuiltinESMExports();
  try {
    await action();
  } finally {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  }
}

describe.each(ALL_FILES)('%s', (name) => {
  const old = name === 'a.parquet' ? [] : OLD;

  it.each(['append', 'replace'])('survives a kill between any two writes in mode %s', async (mode) => {
    const run = await paused(name, { old, mode });
    const places = [run.folder, run.receipts];
    const states = new Map();
    const contents = (folder) => readdirSync(folder).map((file) => [file, readFileSync(`${folder}/${file}`)]);
    const record = () => states.set(JSON.stringify(places.map(contents)), places.map(contents));
    await watchingFiles(record, () => run.attempt({ [mode]: [name] }, numbered(3, 5)));
    expect(states.size).toBeGreaterThan(3);
    for (const state of states.values()) {
      for (const [index, place] of places.entries()) {
        for (const file of readdirSync(place)) rmSync(`${place}/${file}`);
        for (const [file, bytes] of state[index]) writeFileSync(`${place}/${file}`, bytes);
      }
      await run.attempt({ [mode]: [name] }, []);
      expect(await run.read(name)).toEqual([...(mode === 'append' ? old : []), ...numbered(0, 5)]);
      expect(readdirSync(run.folder)).toEqual([name]);
    }
  });
});

it.each(GROWING)('mends %s when it stops at any byte that the run wrote', async (name) => {
  const run = await paused(name, { old: OLD });
  const bytes = readFileSync(run.path(name));
  const receipts = scratchFolder();
  cpSync(run.receipts, receipts, { recursive: true });
  const start = bytes.lastIndexOf('\n', bytes.indexOf('item 0')) + (name === 'a.json' ? -1 : 1);
  for (let length = start; length <= bytes.length; length++) {
    cpSync(receipts, run.receipts, { recursive: true });
    writeFileSync(run.path(name), bytes.subarray(0, length));
    await run.attempt({ append: [name] }, []);
    expect(readFileSync(run.path(name)).toString()).toBe(bytes.toString());
  }
});
