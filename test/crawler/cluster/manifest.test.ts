import { join } from 'node:path';
import { expect, it } from 'vitest';
import { differencesOf, manifestOf } from '../../../src/crawler/executor/manifest.js';
import { scratchFolder } from '../../support/harness.js';

const FILES = {
  'spiders/a.ts': `import { Spider } from 'weir-crawler';
    import fs from 'node:fs';
    import type { Row } from '../types.ts';
    import { price } from '../lib/price.js';
    import tidy from 'tidy';
    export * from "./base";
    // import '../unused.ts';
    const later = () => import('../lib/später.mjs');\n`,
  'spiders/base/index.ts': "import '../a.ts';\n",
  'lib/price.ts': "const rates = require('./rates.json');\n",
  'lib/rates.json': '{}\n',
  'lib/später.mjs': '\n',
  'types.ts': '\n',
  'unused.ts': '\n',
  'node_modules/tidy/package.json': '{ "version": "1.0.0" }',
  'node_modules/tidy/index.js': '\n',
};

const manifestWith = (changes, file = 'spiders/a.ts') =>
  manifestOf(join(scratchFolder({ ...FILES, ...changes }), file));

it.each([
  ['spiders/a.ts', "the spider's file differs"],
  ['spiders/base/index.ts', 'base differs'],
  ['lib/price.ts', '../lib/price.js differs'],
  ['lib/rates.json', '../lib/rates.json differs'],
  ['lib/später.mjs', '../lib/später.mjs differs'],
])('names %s when it differs', async (file, words) => {
  expect(differencesOf(await manifestWith({ [file]: `${FILES[file]} ` }), await manifestWith({}))).toEqual([words]);
});

it("names another version of a package, or of weir, and a package that isn't installed", async () => {
  const manifest = await manifestWith({});
  const newer = await manifestWith({ 'node_modules/tidy/package.json': '{ "version": "2.0.0" }' });
  expect(differencesOf({ ...newer, 'weir-crawler': 'version 9.0.0' }, manifest)).toEqual([
    expect.stringMatching(/^weir-crawler is version 9.0.0 on the worker and version \d/),
    'tidy is version 2.0.0 on the worker and version 1.0.0 on the coordinator',
  ]);
  expect(differencesOf({ ...manifest, tidy: undefined }, manifest)).toEqual(['only the coordinator has tidy']);
});

it("is the same with Windows line ends, and whatever is in files that don't run", async () => {
  const saved = Object.entries(FILES).map(([name, text]) => [name, text.replaceAll('\n', '\r\n')]);
  const changes = { 'spiders/a.ts': `\ufeff${saved[0][1]}`, 'types.ts': 'other', 'unused.ts': 'other' };
  expect(await manifestWith({ ...Object.fromEntries(saved), ...changes })).toEqual(await manifestWith({}));
});
