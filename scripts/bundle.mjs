// Joins the modules that tsc wrote to build/ into a few files in dist/. Node takes a millisecond or so to load a module,
// and there are some 600, which every command and every thread would wait for.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative } from 'node:path';
import { build } from 'rolldown';

/** Before Node imports a CommonJS package it scans the whole of it for exports, which can treble the time. */
const REQUIRED = ['jiti', 'lmdb', 'sax', 'tough-cookie', 'undici'];
/** These load when one of their exports is first read. undici's index takes three times as long as the parts that we use. */
const LAZY = {
  'tough-cookie': {},
  undici: { Client: 'lib/dispatcher/client.js', Pool: 'lib/dispatcher/pool.js', errors: 'lib/core/errors.js' },
};
/** Every run needs these, and they come as dozens of modules. They are bundled with what they import. */
const BUNDLED = /^(?:yargs|p-queue|keyv|entities)(?:\/|$)/;
/**
 * The files that a run loads, each with all that its modules import and no earlier file has. Left alone, the bundler
 * would make a file for each set of commands that share a module.
 */
const CHUNKS = {
  util: /build[\\/]util[\\/]/,
  commands: /build[\\/]cli[\\/]run\.js/,
  surface: /build[\\/]index\.js/,
  executor: /build[\\/]crawler[\\/]executor[\\/](?:inline-executor|project|manifest|state)/,
  storage: /build[\\/]crawler[\\/]storage[\\/]store\.js/,
  engine: /build[\\/](?:cli[\\/]job|crawler[\\/]engine[\\/](?:engine|run|lifecycle|scraper))\.js/,
};
/** The inspector's server is built on these, so that they need not be installed. */
const INSPECTOR = /^(?:hono|@hono\/node-server)(?:\/|$)/;
const SHIM = '\0required:';

/** yargs lays out a command's help whenever it runs one. Ours is ASCII, so it needs no tables of Unicode. */
const WIDTH = '\0width';

function writeShim(name) {
  if (!(name in LAZY)) return `module.exports = require('${name}');`;
  const getters = Object.keys(createRequire(import.meta.url)(name)).map((key) => {
    const value = key in LAZY[name] ? `require('${name}/${LAZY[name][key]}')` : `require('${name}').${key}`;
    return `get ${key}() { return (loaded.${key} ??= ${value}); }`;
  });
  return `const loaded = {}; module.exports = { ${getters.join(', ')} };`;
}

const throughRequire = {
  name: 'through-require',
  resolveId(name, importer) {
    if (importer === undefined || name.startsWith('.')) return null;
    if (name === 'string-width') return WIDTH;
    if (BUNDLED.test(name) || INSPECTOR.test(name) || relative('.', importer).startsWith('node_modules')) return null;
    return REQUIRED.includes(name) && !importer.startsWith(SHIM) ? `${SHIM}${name}.cjs` : { id: name, external: true };
  },
  load(id) {
    if (id === WIDTH) return 'export default (text) => text.length;';
    return id.startsWith(SHIM) ? writeShim(id.slice(SHIM.length, -'.cjs'.length)) : null;
  },
};

/**
 * The extractors become a file of their own. `require()` loads it on first use, so their methods stay synchronous.
 * Node 22.12 warns of that, unless the caller's path has node_modules in it.
 */
const lazyExtractors = {
  name: 'lazy-extractors',
  load: (id) =>
    /[\\/]extract[\\/]lazy\.js$/.test(id)
      ? `import { createRequire } from 'node:module';
         let all;
         export const extractors = () => (all ??= createRequire(new URL('../node_modules/', import.meta.url))('../parts/extractors.js'));`
      : null,
};

for (const file of readdirSync('dist', { recursive: true, encoding: 'utf8' }))
  if (file.endsWith('.js')) rmSync(`dist/${file}`);

const { output } = await build({
  input: {
    index: 'build/index.js',
    'cli/main': 'build/cli/main.js',
    'parts/extractors': 'build/document/extract/index.js',
    'threads/spider': 'build/crawler/executor/spider-thread.js',
    'threads/ui-reader': 'build/tools/ui/reader-process.js',
  },
  platform: 'node',
  plugins: [throughRequire, lazyExtractors],
  // Code finds the package's files, and the public surface, from one folder below dist/.
  output: {
    dir: 'dist',
    chunkFileNames: 'parts/[name].js',
    keepNames: true,
    codeSplitting: { groups: Object.entries(CHUNKS).map(([name, test]) => ({ name, test })) },
  },
});

cpSync('src/tools/ui/client/static', 'dist/ui', { recursive: true });
const client = await build({
  input: 'src/tools/ui/client/main.tsx',
  platform: 'browser',
  tsconfig: 'src/tools/ui/client/tsconfig.json',
  output: { file: 'dist/ui/app.js', minify: true },
});

const folders = [...output, ...client.output]
  .flatMap(({ moduleIds = [] }) => moduleIds)
  .flatMap((id) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id) ?? []);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  return `${name}\n\n${file === undefined ? license : readFileSync(`${folder}/${file}`, 'utf8')}`;
});
writeFileSync('dist/BUNDLED-LICENSES.txt', notices.join('\n\n'));

// Each of these threads needs little of weir, and starts soonest as one file of CommonJS.
const SMALL_THREADS = { watchdog: 'executor/watchdog-thread', 'page-reader': 'replay/reader-thread', packer: 'storage/packer-thread' };
for (const [name, source] of Object.entries(SMALL_THREADS))
  await build({
    input: `build/crawler/${source}.js`,
    platform: 'node',
    external: ['lmdb'],
    output: { file: `dist/threads/${name}.cjs`, format: 'cjs' },
  });
