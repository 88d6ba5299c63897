// npm run bench:parse -- [files] [--external name=command] [--only pages|generated|sizes|slow] [--chart file.svg]
// With files, it times only those. docs/internals/performance.md gives the method.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { scanPathInUse } from '../../build/document/html/parser.js';
import { describeMachine } from '../support/measure.mjs';
import { drawChart } from './chart.mjs';
import { withGeneratedFiles } from './generated.mjs';
import { benchSizes, benchSlowPages } from './growth.mjs';
import { benchPages } from './pages.mjs';

const REAL_PAGES = fileURLToPath(new URL('../../../shared/data/pages/', import.meta.url));

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    external: { type: 'string', multiple: true, default: [] },
    only: { type: 'string' },
    chart: { type: 'string' },
  },
});

const externals = values.external.map((pair) => {
  const [, name, command] = /^([^=]+)=(.+)$/s.exec(pair) ?? [];
  if (name === undefined) throw new Error(`--external takes name=command, and got "${pair}".`);
  return { name, command };
});

/** npm runs scripts in the package's root, wherever it was called. */
const fromCaller = (file) => resolve(process.env.INIT_CWD ?? '', file);

function benchRealPages() {
  const shared = existsSync(REAL_PAGES) ? readdirSync(REAL_PAGES).map((name) => REAL_PAGES + name) : [];
  const files = positionals.length > 0 ? positionals.map(fromCaller) : shared;
  if (files.length === 0) return console.log('Skipped the real pages: ../shared is missing, and no files were named.');
  const results = benchPages(files, externals);
  if (values.chart)
    writeFileSync(fromCaller(values.chart), drawChart(`Parsing ${files.length} real pages, in MB/s`, results));
}

const PARTS = {
  pages: benchRealPages,
  generated: () => withGeneratedFiles(1e6, (files) => benchPages(files, externals)),
  sizes: benchSizes,
  slow: benchSlowPages,
};

const only = values.only ?? (positionals.length > 0 ? 'pages' : undefined);
if (only !== undefined && !Object.hasOwn(PARTS, only))
  throw new Error(`--only takes one of: ${Object.keys(PARTS).join(', ')}.`);
console.log(`${describeMachine()}, ${scanPathInUse()} scan path`);
for (const part of only === undefined ? Object.values(PARTS) : [PARTS[only]]) {
  console.log();
  await part();
}
