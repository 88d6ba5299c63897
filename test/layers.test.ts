/** Which folders of src/ may import which. docs/internals/architecture.md gives the reasons. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKOUT } from './support/harness.js';

/** A wing may import from all the wings before it. */
const WINGS = ['util', 'document', 'crawler', 'tools', 'cli', 'index.ts'];

const SRC = join(CHECKOUT, 'src');
const FILES = readdirSync(SRC, { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .map((file) => file.replaceAll(sep, '/'));
const importsOf = (file) =>
  Array.from(readFileSync(join(SRC, file), 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g), ([, path]) =>
    posix.join(posix.dirname(file), path).replace(/(?:\.js)?$/, '.ts'),
  );

it('imports from no later wing', () => {
  const rankOf = (file) => WINGS.indexOf(file.split('/')[0]);
  expect(FILES.filter((file) => rankOf(file) === -1)).toEqual([]);
  const upward = FILES.flatMap((file) =>
    importsOf(file)
      .filter((imported) => rankOf(imported) > rankOf(file))
      .map((imported) => `${file} imports ${imported}`),
  );
  expect(upward).toEqual([]);
});
