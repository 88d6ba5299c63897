// Joins the modules that tsc wrote to build/ into a few files in dist/. Node takes a millisecond or so to load a module,
// and there are some 600, which every command and every thread would wait for. They are CommonJS, because only that
// can use V8's code cache on Node 20.
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative, sep } from 'node:path';
import { build } from 'rolldown';

/** These load when one of their exports is first read. undici's index loads much that weir doesn't use. */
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
  util: /build[\\/]util[\\/](?!optional-package)/,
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
  const getters = Object.keys(createRequire(import.meta.url)(name)).map((key) => {
    const value = key in LAZY[name] ? `require('${name}/${LAZY[name][key]}')` : `require('${name}').${key}`;
    return `get ${key}() { return (loaded.${key} ??= ${value}); }`;
  });
  return `const loaded = {}; module.exports = { ${getters.join(', ')} };`;
}

const dependencies = {
  name: 'dependencies',
  resolveId(name, importer) {
    if (name.startsWith('./') && name.endsWith('.cjs') && findReplacement(importer))
      return { id: name, external: true };
    if (importer === undefined || name.startsWith('.')) return null;
    if (name === 'string-width') return WIDTH;
    if (BUNDLED.test(name) || INSPECTOR.test(name) || relative('.', importer).startsWith('node_modules')) return null;
    return name in LAZY && !importer.startsWith(SHIM) ? `${SHIM}${name}.cjs` : { id: name, external: true };
  },
  load(id) {
    if (id === WIDTH) return 'export default (text) => text.length;';
    return id.startsWith(SHIM) ? writeShim(id.slice(SHIM.length, -'.cjs'.length)) : null;
  },
};

/** Modules that reach a file of the bundle by `require()`, when they are first called. */
const REPLACED = {
  'build/document/extract/lazy.js': "let all; export const extractors = () => (all ??= require('./extractors.cjs'));",
  'build/crawler/executor/surface.js': "export const importSurface = async () => require('./index.cjs');",
};
const findReplacement = (id) => REPLACED[relative('.', id).replaceAll(sep, '/')];
const replacements = { name: 'replacements', load: (id) => findReplacement(id) ?? null };

for (const file of readdirSync('dist', { recursive: true, encoding: 'utf8' }))
  if (/\.c?js$/.test(file)) rmSync(`dist/${file}`);

const { output } = await build({
  input: {
    'parts/index': 'build/index.js',
    'parts/main': 'build/cli/main.js',
    'parts/extractors': 'build/document/extract/index.js',
    'threads/spider': 'build/crawler/executor/spider-thread.js',
    'threads/ui-reader': 'build/tools/ui/reader-process.js',
  },
  platform: 'node',
  plugins: [dependencies, replacements],
  // yargs has a use for `import.meta` that weir never reaches.
  checks: { emptyImportMeta: false },
  // Code finds the package's files, and the public surface, from one folder below dist/.
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    esModule: true,
    entryFileNames: '[name].cjs',
    chunkFileNames: 'parts/[name].cjs',
    keepNames: true,
    codeSplitting: { groups: Object.entries(CHUNKS).map(([name, test]) => ({ name, test })) },
  },
});

const names = output.find(({ fileName }) => fileName === 'parts/index.cjs').exports.join(', ');
writeFileSync(
  'dist/index.js',
  `import { createRequire } from 'node:module';\nexport const { ${names} } = createRequire(import.meta.url)('./parts/index.cjs');\n`,
);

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

/** Each of these needs little of weir, and starts soonest as one file. */
const ALONE = {
  'cli/main.js': 'cli/launch',
  'threads/watchdog.cjs': 'crawler/executor/watchdog-thread',
  'threads/page-reader.cjs': 'crawler/replay/reader-thread',
  'threads/packer.cjs': 'crawler/storage/packer-thread',
};
for (const [file, source] of Object.entries(ALONE))
  await build({
    input: `build/${source}.js`,
    platform: 'node',
    external: ['lmdb'],
    output: { file: `dist/${file}`, format: 'cjs', strict: true },
  });
writeFileSync('dist/cli/package.json', '{ "type": "commonjs" }\n');
