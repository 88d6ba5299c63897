/** Which parts of src/ may import which. docs/internals/architecture.md describes the parts. */
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { expect, it } from 'vitest';
import { CHECKOUT } from './support/harness.js';

/** A wing may import from all the wings before it. */
const WINGS = ['util', 'document', 'crawler', 'tools', 'cli', 'index.ts'];

/** The folders of its own wing that each folder may import. */
const EDGES = {
  document: {
    encoding: '',
    request: '',
    robots: '',
    tree: '',
    html: 'tree',
    xml: 'tree',
    css: 'tree xml',
    xpath: 'tree xml',
    // A page's methods call the extractors, which read the page's content.
    page: 'encoding request tree html xml css xpath extract',
    extract: 'tree html css page',
  },
  crawler: {
    model: '',
    scheduler: 'model',
    downloader: 'model',
    storage: 'model',
    extensions: 'model',
    feeds: 'model storage',
    spider: 'model downloader storage feeds',
    executor: 'model storage spider',
    pipeline: 'model scheduler storage feeds spider',
    middleware: 'model scheduler downloader storage spider executor',
    files: 'model scheduler downloader storage feeds spider executor middleware',
    engine: 'files model scheduler downloader storage extensions feeds spider executor pipeline middleware',
    replay: 'files model scheduler downloader storage feeds spider executor pipeline middleware engine',
    cluster: 'model scheduler downloader storage spider executor engine',
    program: 'model feeds spider executor engine cluster',
  },
  tools: {
    archive: '',
    audit: '',
    cache: '',
    'fix-text': '',
    practice: '',
    report: '',
    scaffold: '',
    why: '',
    compare: 'report why',
    pages: 'cache',
    repair: 'why pages',
    snapshot: 'report repair',
    inspect: 'why repair',
    ui: 'cache repair inspect',
  },
};

const IMPORT = /^(?:import|export) (type )?[^;']*? from '(\.[^']+)'|import\('(\.[^']+)'/gm;
const SRC = join(CHECKOUT, 'src');
const SOURCES = new Map(
  readdirSync(SRC, { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .map((file) => [file.replaceAll(sep, '/').replace(/x$/, ''), readFileSync(join(SRC, file), 'utf8')]),
);
const IMPORTS = [...SOURCES].flatMap(([from, source]) =>
  Array.from(source.matchAll(IMPORT), ([, type, path, lazyPath]) => ({
    from,
    to: posix.join(posix.dirname(from), path ?? lazyPath).replace(/(?:\.js)?$/, '.ts'),
    isTypeOnly: type !== undefined,
  })),
);

it('imports only along the listed edges', () => {
  const isPlaced = ([wing, folder]) => WINGS.includes(wing) && (!(wing in EDGES) || folder in EDGES[wing]);
  expect([...SOURCES.keys()].filter((file) => !isPlaced(file.split('/')))).toEqual([]);
  const isAllowed = ([wing, folder], [toWing, toFolder]) =>
    wing === toWing
      ? !(wing in EDGES) || [folder, ...EDGES[wing][folder].split(' ')].includes(toFolder)
      : WINGS.indexOf(toWing) < WINGS.indexOf(wing);
  expect(IMPORTS.length).toBeGreaterThan(SOURCES.size);
  expect(IMPORTS.filter(({ from, to }) => !isAllowed(from.split('/'), to.split('/')))).toEqual([]);
});

/** These types are recursive by nature: a page's links and forms have callbacks, and an expression has expressions. */
const RECURSIVE_TYPES = ['document/page/page.ts', 'document/xpath/bind.ts', 'document/xpath/functions.ts'];

it('imports in no cycle, not even of types', () => {
  // Whatever imports nothing that is left can load.
  let left = IMPORTS.filter(({ to, isTypeOnly }) => !(isTypeOnly && RECURSIVE_TYPES.includes(to)));
  for (let before = Infinity; left.length < before;) {
    before = left.length;
    const [importers, imported] = [new Set(left.map(({ from }) => from)), new Set(left.map(({ to }) => to))];
    left = left.filter(({ from, to }) => importers.has(to) && imported.has(from));
  }
  expect(left).toEqual([]);
});

it('gives no two exported types one name', () => {
  const names = [...SOURCES.values()].flatMap((source) => [
    ...new Set(source.match(/(?<=^export (?:abstract |const )?(?:class|interface|type|enum) )\w+/gm)),
  ]);
  expect(names).toContain('Spider');
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});
