// Joins the modules that tsc wrote to build/ into a few files in dist/. Node takes a millisecond or so to load a module,
// and there are some 400, which every command and every thread would wait for.
import { readdirSync, rmSync } from 'node:fs';
import { build } from 'rolldown';

/** Before Node imports a CommonJS package it scans the whole of it for exports, which can treble the time. */
const REQUIRED = ['jiti', 'lmdb', 'sax', 'tough-cookie', 'undici'];
const SHIM = '\0required:';

const throughRequire = {
  name: 'through-require',
  resolveId(name, importer) {
    if (importer === undefined || name.startsWith('.')) return null;
    return REQUIRED.includes(name) && !importer.startsWith(SHIM) ? `${SHIM}${name}.cjs` : { id: name, external: true };
  },
  load: (id) => (id.startsWith(SHIM) ? `module.exports = require('${id.slice(SHIM.length, -'.cjs'.length)}');` : null),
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

await build({
  input: {
    index: 'build/index.js',
    'cli/main': 'build/cli/main.js',
    'parts/extractors': 'build/document/extract/index.js',
    'threads/spider': 'build/crawler/executor/spider-thread.js',
  },
  platform: 'node',
  plugins: [throughRequire, lazyExtractors],
  // Code finds the package's files, and the public surface, from one folder below dist/.
  output: { dir: 'dist', chunkFileNames: 'parts/[name].js', keepNames: true },
});

// Every run starts this thread, and as CommonJS it takes a quarter less time.
await build({
  input: 'build/crawler/executor/watchdog-thread.js',
  platform: 'node',
  output: { file: 'dist/threads/watchdog.cjs', format: 'cjs' },
});
