import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKOUT } from '../support/harness.js';
import { DOCS, FENCED, PAGES, read } from './manual.js';

/** As GitHub makes them. */
function listAnchors(page) {
  const headings = read(page)
    .replaceAll(FENCED, '')
    .match(/(?<=^#+ ).*/gm);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

/** Each link's target, as a path from the checkout and an anchor. */
function listLinks(page, text = read(page)) {
  const prose = text.replaceAll(FENCED, '').replaceAll(/`[^`\n]*`/g, '');
  return Array.from(prose.matchAll(/\]\((?!https?:)([^)#]*)(#[^)]*)?\)/g), ([, file, anchor = '']) =>
    (file === '' ? page : join(dirname(page), file)).concat(anchor),
  );
}

function isDead(target) {
  const [path, anchor] = target.split('#');
  return !existsSync(join(CHECKOUT, path)) || (anchor !== undefined && !listAnchors(path).includes(anchor));
}

it.each(PAGES)('has no dead link in %s', (page) => {
  expect(listLinks(page).filter(isDead)).toEqual([]);
});

it('would notice a dead link or a dead anchor', () => {
  const text = '[a](gone.md), [`b`](tutorial.md#gone), [c](#gone), [d](../README.md#limits), `[e](code.md)`';
  expect(listLinks('docs/README.md', text).filter(isDead)).toEqual([
    'docs/gone.md',
    'docs/tutorial.md#gone',
    'docs/README.md#gone',
  ]);
});

it('lists every page in the index', () => {
  const listed = ['docs/README.md', ...listLinks('docs/README.md')];
  expect(DOCS.filter((page) => !listed.includes(page))).toEqual([]);
});

it('has every page that a message or a comment names', () => {
  const mentions = ['src', 'templates', 'test', 'bench', 'scripts']
    .flatMap((folder) => listSources(folder))
    .filter((file) => !file.startsWith('test/docs/'))
    .flatMap((file) => (read(file).match(/\bdocs\/[\w/-]+\.(?:md|svg)/g) ?? []).map((page) => [file, page]));
  expect(mentions.length).toBeGreaterThan(0);
  expect(mentions.filter(([, page]) => isDead(page))).toEqual([]);
});

it('has every test and script that the internals name', () => {
  const paths = DOCS.filter((page) => page.startsWith('docs/internals/')).flatMap(
    (page) => read(page).match(/(?<=`)(?:src|test|bench|scripts)\/[\w/.-]+(?=`)/g) ?? [],
  );
  expect(paths.length).toBeGreaterThan(0);
  expect(paths.filter(isDead)).toEqual([]);
});

function listSources(path) {
  if (!statSync(join(CHECKOUT, path)).isDirectory()) return /\.(?:ts|mjs|md)$/.test(path) ? [path] : [];
  return readdirSync(join(CHECKOUT, path))
    .filter((name) => name !== 'node_modules')
    .flatMap((name) => listSources(`${path}/${name}`));
}
