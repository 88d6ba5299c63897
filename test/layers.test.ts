import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKOUT } from './support/harness.js';

// prettier-ignore
const LAYERS = [
  'index.ts', 'cli', 'inspect', 'archive', 'project', 'practice', 'program', 'cluster', 'reparse', 'crawl', 'runner', 'spider', 'output', 'download', 'store',
  'page', 'css', 'xpath', 'xml', 'html', 'tree', 'encoding', 'model',
];

it('imports only down the list of layers', () => {
  const src = join(CHECKOUT, 'src');
  // A page's methods call the extractors in document/extract/, which read the page.
  const layerOf = (file) =>
    relative(src, file).split(sep)[0].replace('index.js', 'index.ts').replace('document', 'page');
  const rankOf = (file) => LAYERS.indexOf(layerOf(file));
  const files = readdirSync(src, { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => join(src, file));
  const upward = files.flatMap((file) =>
    Array.from(readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+)'/g), ([, path]) =>
      join(dirname(file), path),
    )
      .filter((imported) => rankOf(imported) < rankOf(file))
      .map((imported) => `${relative(src, file)} imports ${relative(src, imported)}`),
  );
  expect(files.filter((file) => rankOf(file) === -1)).toEqual([]);
  expect(upward).toEqual([]);
});
