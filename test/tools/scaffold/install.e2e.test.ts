/** Installs weir as a user would. It builds in a copy, because npm's `prepare` would rewrite dist/ under other tests. */
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { servePracticeSite } from '../../../src/tools/practice/server.js';
import { TEMPLATES } from '../../../src/tools/scaffold/template-names.js';
import { CHROMIUM } from '../../support/chromium.js';
import { CHECKOUT, readItems, scratchFolder, WEIR, writeFiles } from '../../support/harness.js';
import { openTab } from '../ui/support.js';

const SOURCES = [
  'src',
  'scripts',
  'templates',
  'docs',
  'package.json',
  'package-lock.json',
  'tsconfig.json',
  '.gitignore',
];
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];
const TIMEOUT_MS = 600_000;
const SIZE = 12;

// Neither the checkout's programs nor this run of vitest may leak into the project.
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(?:VITEST|NODE_ENV|NODE_PATH)/.test(name))),
  PATH: process.env.PATH.split(':')
    .filter((folder) => !folder.endsWith('node_modules/.bin'))
    .join(':'),
  NO_COLOR: '1',
  NODE_EXTRA_CA_CERTS: process.env.CA_CERTS_FOR_INSTALLS,
};

async function run(cwd, program, ...args) {
  const { stdout } = await promisify(execFile)(program, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout;
}

const copy = mkdtempSync(join(tmpdir(), 'weir-test-'));
afterAll(() => rmSync(copy, { recursive: true, force: true }));
beforeAll(async () => {
  for (const path of SOURCES) cpSync(join(CHECKOUT, path), join(copy, path), { recursive: true });
  await run(copy, 'git', 'init', '--quiet');
  await run(copy, 'git', 'add', '--all');
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@localhost', '-c', 'commit.gpgsign=false'];
  await run(copy, 'git', ...author, 'commit', '--quiet', '--no-verify', '--message', 'Copy');
});

async function packed(folder) {
  symlinkSync(join(CHECKOUT, 'node_modules'), join(copy, 'node_modules'));
  const name = await run(copy, 'npm', 'pack', '--silent', '--pack-destination', folder);
  return join(folder, name.trim().split('\n').at(-1));
}

async function installedProject(maker) {
  const folder = scratchFolder();
  await run(folder, process.execPath, maker, 'new', 'made');
  // A project must outlive the weir that made it, and may move.
  const project = scratchFolder();
  cpSync(join(folder, 'made'), project, { recursive: true });
  await run(project, 'npm', ...INSTALL);
  expect(existsSync(join(project, 'node_modules/weir'))).toBe(false);
  return project;
}

async function expectInspector(project) {
  const licences = readFileSync(join(project, 'node_modules/weir-crawler/dist/BUNDLED-LICENSES.txt'), 'utf8');
  for (const name of ['hono', '@hono/node-server', 'preact']) {
    expect(licences.split('\n')).toContain(name);
    expect(existsSync(join(project, 'node_modules', name))).toBe(false);
  }
  const server = spawn(join(project, 'node_modules/.bin/weir'), ['ui', '--port', '0'], { cwd: project, env });
  onTestFinished(() => void server.kill('SIGKILL'));
  const url = String((await once(server.stdout, 'data'))[0]).trim();
  expect(await (await fetch(`${url}api/items?run=2`)).text()).toContain(`"total":${SIZE}`);
  // The inspector's own suites tell if Chromium is missing.
  if (CHROMIUM !== undefined) {
    const { tab, expectText } = await openTab();
    await tab.goto(`${url}runs/2/selectors?query=.sku`);
    await expectText('aside', `matches on ${SIZE} of ${SIZE} pages`);
  }
  server.kill();
  expect(await once(server, 'exit')).toEqual([0, null]);
}

it.each([
  ['npm pack', packed],
  ['a local git URL', async () => `git+${pathToFileURL(copy).href}`],
])(
  'makes a project that works, once installed from %s',
  async (_, specifierIn) => {
    const tools = scratchFolder({ 'package.json': '{}' });
    await run(tools, 'npm', ...INSTALL, await specifierIn(tools));
    const project = await installedProject(join(tools, 'node_modules/.bin/weir'));
    rmSync(tools, { recursive: true });
    const weir = (...args) => run(project, join(project, 'node_modules/.bin/weir'), ...args);
    expect(readFileSync(join(project, '.gitignore'), 'utf8')).toContain('node_modules');
    expect(await weir('version', '-v')).toContain('SIMD kernel');

    const site = await servePracticeSite({ port: 0, products: SIZE });
    await weir('crawl', 'shop', '-a', `url=${site.url}`, '-O', 'crawled.jsonl').finally(() => site.close());
    await weir('reparse', 'shop', '-O', 'reparsed.jsonl');
    const crawled = readItems(project, 'crawled.jsonl');
    expect(new Set(crawled.map(({ sku }) => sku)).size).toBe(SIZE);
    expect(readItems(project, 'reparsed.jsonl')).toEqual(crawled);
    await expectInspector(project);

    expect(await run(project, 'npm', 'test')).toMatch(/Tests +2 passed \| 1 skipped/);
    await weir('snapshot', 'shop');
    expect(await run(project, 'npm', 'test')).toMatch(/Tests +3 passed/);
    await run(project, 'npm', 'run', 'typecheck');
  },
  TIMEOUT_MS,
);

it(
  "makes one from a checkout, in which every template's tests and types and weir's own declarations pass",
  async () => {
    const project = await installedProject(WEIR);
    for (const template of TEMPLATES) {
      cpSync(join(CHECKOUT, 'templates', template), join(project, template), { recursive: true });
      await run(project, process.execPath, WEIR, 'generate', template, 'example.com', '--template', template);
    }
    expect(await run(project, 'npm', 'test')).toMatch(new RegExp(`Test Files +${TEMPLATES.length + 1} passed`));
    await run(project, 'npm', 'run', 'typecheck');

    const compilerOptions = { skipLibCheck: false, exactOptionalPropertyTypes: true };
    const strict = { extends: './tsconfig.json', compilerOptions, files: ['surface.ts'], include: [] };
    writeFiles(project, { 'surface.ts': "export * from 'weir-crawler';", 'strict.json': JSON.stringify(strict) });
    await run(project, 'npm', 'run', 'typecheck', '--', '--project', 'strict.json');
  },
  TIMEOUT_MS,
);
