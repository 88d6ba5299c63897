import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { expect, it, onTestFinished } from 'vitest';
import { COMMANDS, nameOf } from '../../src/cli/commands.js';
import { scratchFolder, spawnWeir, WEIR, weir } from '../support/harness.js';

it('lists every command in --help, and loads no package to do so', async () => {
  const namePackages = `process.on('exit', () => {
    for (const file in require.cache) if (/node_modules|dispatch/.test(file)) console.error('Loaded', file);
  });`;
  const folder = scratchFolder({ 'spy.cjs': namePackages });
  const env = { NODE_OPTIONS: '--require ./spy.cjs' };
  const { stdout, stderr, status } = await weir(folder, ['--help'], env);
  expect({ stderr, status }).toEqual({ stderr: '', status: 0 });
  for (const command of Object.values(COMMANDS).flat()) expect(stdout).toContain(`\n  ${nameOf(command)}  `);
  // yargs is bundled with the dispatch of commands.
  expect((await weir(folder, ['list'], env)).stderr).toMatch(/^Loaded .*dispatch/m);
});

it.each([
  [[], 'Usage: weir <command>'],
  [['carwl'], 'Did you mean "crawl"?'],
  [['list', '--lnog'], 'Unknown argument: lnog\nSee weir list --help.'],
  [['new', 'a', '-t', 'api', '--template', 'login'], '--template can be given only once'],
  [['fetch', '--no-css'], '--css takes a value'],
  [['fetch', '--css'], 'Not enough arguments following: css'],
  [['fetch', '-s', 'delayMs=0', '-s', 'robot=no'], 'Did you mean "robots"?'],
])('answers %j with a sentence and status 2', async (args, sentence) => {
  const result = await weir(scratchFolder(), args);
  expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(sentence) });
  expect(result.stderr).not.toContain('    at ');
});

it.each([[['--help']], [['crawl', '--help']], [['fetch', 'big.html']], [['shell', 'big.html', '-c', 'page.source']]])(
  'takes a closed pipe for no error: %j',
  async (args) => {
    const cwd = scratchFolder({ 'big.html': '<p>text'.repeat(100_000) });
    const child = spawn(process.execPath, [WEIR, ...args], { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, 'exit')]);
    expect(status).toBe(0);
    expect(stderr).not.toContain('EPIPE');
  },
);

it('survives a closed standard error', async () => {
  const child = spawn(process.execPath, [WEIR, 'list'], { cwd: scratchFolder(), stdio: ['ignore', 'ignore', 'pipe'] });
  child.stderr.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

it('ends although the config file holds the process open', async () => {
  const folder = scratchFolder({
    'weir.config.ts': 'setInterval(() => {}, 1000); export default {};',
    'a.html': '<p>',
  });
  expect(await weir(folder, ['fetch', 'a.html'])).toMatchObject({ status: 0, stdout: '<p>' });
});

it('keeps the practice site up', async () => {
  const child = spawn(process.execPath, [WEIR, 'practice', '--port', '0'], { stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill());
  const [url] = await once(child.stdout, 'data');
  // Longer than a command that has returned may linger.
  await setTimeout(1500);
  const get = (path) => fetch(new URL(path, String(url)));
  expect(await (await get('/api/products?page=6')).json()).toMatchObject({ total: 120, next: null });
  expect((await get('/api/products?page=7')).status).toBe(404);
});

it('fails if a file that it loads waits for ever, and not if that file ends the process itself', async () => {
  const folder = scratchFolder({ 'stuck.ts': 'await new Promise(() => {});', 'ends.ts': 'process.exit(0);' });
  const stderr = expect.stringContaining('can never settle');
  expect(await spawnWeir(folder, ['crawl', 'stuck.ts'])).toMatchObject({ status: 1, stderr });
  expect(await spawnWeir(folder, ['crawl', 'ends.ts'])).toMatchObject({ status: 0, stderr: '' });
});
