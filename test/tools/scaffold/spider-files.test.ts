import { describe, expect, it } from 'vitest';
import { scratchFolder, spiderSource, weir } from '../../support/harness.js';

const IMPORT = "import { Spider } from 'weir-crawler';";
const REQUIRE = "const { Spider } = require('weir-crawler');";
const spider = (name) => `class extends Spider { name = ${name}; }`;

const SPIDERS = {
  'spiders/typed.ts': `${IMPORT} enum Kind { Name = 'typed' }\nexport default ${spider('Kind.Name as string')}`,
  'spiders/plain.js': `${IMPORT} export default ${spider("'plain'")}`,
  'spiders/module.mjs': `${IMPORT} const name = await 'module'; export default ${spider('name')}`,
  'spiders/named.mts': `${IMPORT} export const Named = ${spider("'named'")}`,
  'spiders/required.cjs': `${REQUIRE} module.exports = ${spider("'required'")}`,
  'spiders/common.js': `${REQUIRE} exports.Common = ${spider("'common'")}`,
  'spiders/notepad.ts': `\ufeff${IMPORT}\r\n// Saved on Windows.\r\nexport default ${spider("'notepad'")}\r\n`,
  'spiders/deep er/relative.ts': `${IMPORT}
    import { a } from '../../lib/a'; import { b } from '../../lib/b.js'; import { c } from '../../lib/c.ts';
    import d from '../../lib/d.json' with { type: 'json' };
    export default ${spider('a + b + c + d.text')}`,
  'lib/a.ts': "export const a = 're';",
  'lib/b.ts': "export const b = 'la';",
  'lib/c.ts': "export const c = 'ti';",
  'lib/d.json': '{ "text": "ve" }',
  'spiders/derived.js': "import Base from '../lib/base.mjs'; export default class extends Base { name = 'derived'; }",
  'lib/base.mjs': `${IMPORT} export default class extends Spider {}`,
};
const NAMES = ['common', 'derived', 'module', 'named', 'notepad', 'plain', 'relative', 'required', 'typed'];

describe.each([
  ['no package.json', {}],
  ['a package.json with no type', { 'package.json': '{}' }],
  ['"type": "module"', { 'package.json': '{ "type": "module" }' }],
  [
    'another copy of weir',
    {
      'package.json': '{ "type": "module" }',
      'node_modules/weir-crawler/package.json': '{ "type": "module", "exports": "./index.js" }',
      'node_modules/weir-crawler/index.js': 'export class Spider {}',
    },
  ],
])('in a folder with %s', (_, files) => {
  it('loads spider files however they are written, with the weir that is running', async () => {
    const result = await weir(scratchFolder({ ...SPIDERS, ...files }), ['list']);
    expect(result).toEqual({ status: 0, stderr: '', stdout: `${NAMES.join('\n')}\n` });
  });
});

it('says what to write in place of a getter for a field', async () => {
  const folder = scratchFolder({ 'a.ts': spiderSource('get startUrls() { return []; }') });
  const result = await weir(folder, ['crawl', 'a.ts']);
  expect(result).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("startUrls is a field, and can't be a getter"),
  });
});
