import { execFile } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { CHECKOUT, scratchFolder, spiderSource, weir } from '../../support/harness.js';

/** A project, a home and a temporary folder, side by side. */
function machine(files = {}) {
  const root = scratchFolder({ 'tmp/.keep': '', 'home/.keep': '' });
  const folder = scratchFolder({
    'weir.config.ts': 'export default { delayMs: 0 as number };',
    'spiders/shop.ts': spiderSource('', 'shop'),
    ...files,
  });
  const env = { HOME: join(root, 'home'), XDG_CACHE_HOME: '', TMPDIR: join(root, 'tmp') };
  const run = (args, more = {}) => weir(folder, args, { ...env, ...more });
  return { folder, env, cache: join(env.HOME, '.cache/weir'), run };
}

it("keeps compiled spiders in a folder of the user's own, and uses them only while no one else could change them", async () => {
  const { env, cache, run } = machine();
  expect((await run(['list'])).stdout).toBe('shop\n');
  expect([readdirSync(env.TMPDIR), statSync(cache).mode & 0o777]).toEqual([['.keep'], 0o700]);

  const copy = join(
    cache,
    readdirSync(cache).find((name) => name.includes('shop')),
  );
  writeFileSync(copy, readFileSync(copy, 'utf8').replace('"shop"', '"cached"'));
  expect((await run(['list'])).stdout).toBe('cached\n');
  chmodSync(cache, 0o777);
  expect((await run(['list'])).stdout).toBe('shop\n');
  expect(readdirSync(env.TMPDIR)).toEqual(['.keep']);
});

it('does without a cache if the home is the temporary folder, or is no folder', async () => {
  const { env, run } = machine();
  for (const HOME of [env.TMPDIR, join(env.HOME, '.keep')])
    expect((await run(['list'], { HOME })).stdout).toBe('shop\n');
  expect(readdirSync(env.TMPDIR)).toEqual(['.keep']);
});

const PACKAGE = { 'node_modules/lenient/index.js': "module.exports = { name: 'lenient', count: 0 };" };
const importing = (from, name) =>
  `import { Spider } from 'weir-crawler';
import value from '${from}';
export default class extends Spider { name: string = '${name} ' + value.name + ' ' + value.count++; }`;

it('gives each spider the default export of a CommonJS package, and runs a shared helper once', async () => {
  const { run } = machine({
    ...PACKAGE,
    'helper.ts': "export default { name: 'helper', count: 0 as number };",
    'spiders/a.ts': importing('lenient', 'a'),
    'spiders/b.ts': importing('lenient', 'b'),
    'spiders/c.ts': importing('../helper.js', 'c'),
    'spiders/d.ts': importing('../helper.js', 'd'),
  });
  expect((await run(['list'])).stdout).toBe('a lenient 0\nb lenient 1\nc helper 0\nd helper 1\nshop\n');
});

it('blames each spider whose helper throws, and gives none the half of it that ran', async () => {
  const { run } = machine({
    'helper.ts': "export default { name: 'helper' as string }; throw new Error('no licence');",
    'spiders/a.ts': importing('../helper.js', 'a'),
    'spiders/b.ts': importing('../helper.js', 'b'),
  });
  const { stdout, stderr } = await run(['list']);
  expect([stdout, stderr.match(/no licence/g).length]).toEqual(['shop\n', 2]);
});

it("gives a program's spider a package that the program has imported too, and leaves its console alone", async () => {
  const { folder, env } = machine({
    ...PACKAGE,
    'spiders/shop.ts': `import lenient from 'lenient';\n${spiderSource('start() { console.log(lenient.name); return []; }', 'shop')}`,
    'main.mjs': `import 'lenient';
import { crawl } from ${JSON.stringify(join(CHECKOUT, 'dist/index.js'))};
const { error } = console;
await crawl('shop').finished().catch(() => {});
console.log(console.error === error);`,
  });
  const options = { cwd: folder, env: { ...process.env, ...env } };
  expect((await promisify(execFile)(process.execPath, ['main.mjs'], options)).stdout).toBe('lenient\ntrue\n');
});
