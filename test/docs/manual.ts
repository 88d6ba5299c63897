import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT } from '../support/harness.js';

export const FENCED = /^ *```(\w*)\n([^]*?)^ *```/gm;

/** The manual's pages, as paths from the checkout. */
export const DOCS = readdirSync(join(CHECKOUT, 'docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

export const PAGES = ['README.md', 'CHANGELOG.md', ...DOCS];

export const read = (path) => readFileSync(join(CHECKOUT, path), 'utf8');

/** The names of the values and the types that the package exports. */
export const EXPORTED = read('src/index.ts')
  .match(/(?<=\{)[^}]*/g)
  .flatMap((names) => names.replaceAll(/\btype /g, '').match(/\w+/g));

export function readBlocks(path) {
  return Array.from(read(path).matchAll(FENCED), ([, language, code]) => ({ language, code }));
}
