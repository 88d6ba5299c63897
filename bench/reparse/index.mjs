// npm run bench:reparse -- [--only workers|size] [--pages N] [--rounds N] [--keep FOLDER]
// With --keep, the caches are filled once and used again by later runs.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { describeMachine } from '../support/measure.mjs';
import { benchSize, benchWorkers } from './scaling.mjs';

const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    pages: { type: 'string', default: '10000' },
    rounds: { type: 'string', default: '3' },
    keep: { type: 'string' },
  },
});

const cases = { workers: benchWorkers, size: benchSize };
if (values.only !== undefined && !(values.only in cases))
  throw new Error(`--only takes one of ${Object.keys(cases).join(', ')}.`);

const root = resolve(values.keep ?? mkdtempSync(join(tmpdir(), 'weir-bench-')));
console.log(describeMachine());
try {
  for (const [name, run] of Object.entries(cases))
    if ((values.only ?? name) === name) await run({ root, pages: Number(values.pages), rounds: Number(values.rounds) });
} finally {
  if (values.keep === undefined) rmSync(root, { recursive: true, force: true });
}
