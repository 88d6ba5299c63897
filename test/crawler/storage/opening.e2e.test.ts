import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';
import { Store } from '../../../src/crawler/storage/store.js';
import { range } from '../../support/crawling.js';
import { CHECKOUT, scratchFolder } from '../../support/harness.js';

const DETAILS = { spider: 'shop', kind: 'crawl', args: {}, secretArgs: [], argsDigest: '', replays: null };
const BEGIN_RUN = `
  const store = new Store(folder);
  const jobState = store.openJobState(store.beginRun(${JSON.stringify(DETAILS)}));`;

async function createStore() {
  const folder = join(scratchFolder(), '.weir');
  await new Store(folder).close();
  return folder;
}

function runScript(folder, body) {
  const script = `
    const { Store } = await import('${pathToFileURL(join(CHECKOUT, 'build/crawler/storage/store.js')).href}');
    const folder = process.argv[1];
    ${body}`;
  const running = promisify(execFile)(process.execPath, ['--input-type=module', '-e', script, folder]);
  onTestFinished(() => void running.child.kill('SIGKILL'));
  return running;
}

async function countNotes(folder) {
  const store = new Store(folder);
  const counts = store.runs().map((run) => Array.from(store.historyOf(run).notes('test')).length);
  await store.close();
  return counts;
}

it('opens a store while the last other process is closing it', async () => {
  const folder = await createStore();
  const reopen = `
    let opened = 0;
    for (; opened < 200; opened++) await new Store(folder).close();
    console.log(opened);`;
  const results = await Promise.all(range(3, () => runScript(folder, reopen)));
  expect(results.map(({ stdout }) => Number(stdout))).toEqual([200, 200, 200]);
});

it('loses no commit of two runs while other processes open the store', async () => {
  const folder = await createStore();
  const reopen = `
    let isOver = false;
    process.stdin.on('end', () => (isOver = true)).resume();
    while (!isOver) {
      await new Store(folder, null, 'inspect').close();
      await new Promise((resolve) => setTimeout(resolve, 5));
    }`;
  const commit = `${BEGIN_RUN}
    for (let n = 0; n < 600; n++) {
      jobState.notes('test').set(String(n), n);
      await jobState.written();
    }
    await store.close();`;
  const openers = range(3, () => runScript(folder, reopen));
  await Promise.all(range(2, () => runScript(folder, commit)));
  for (const { child } of openers) child.stdin.end();
  await Promise.all(openers);
  expect(await countNotes(folder)).toEqual([600, 600]);
});

it('stops waiting for a process whose main thread is stuck during a commit', async () => {
  const folder = await createStore();
  const stuck = runScript(
    folder,
    `${BEGIN_RUN}
    const { writeSync, statSync, readdirSync } = await import('node:fs');
    jobState.notes('test').set('one', 1);
    const [name] = readdirSync(folder + '/users');
    while (statSync(folder + '/users/' + name).size === 0) await new Promise(setImmediate);
    writeSync(1, 'stuck');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);`,
  );
  stuck.catch(() => {});
  await once(stuck.child.stdout, 'data');
  const file = join(folder, 'users', readdirSync(join(folder, 'users'))[0]);
  utimesSync(file, 1, 1);
  expect(await countNotes(folder)).toHaveLength(1);
  expect(statSync(file).size).toBe(1);
});
