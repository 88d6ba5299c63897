// npm run bench:repair -- [--only accuracy|speed] [--redesigns N] [--first SEED] [--seeds A,B] [--aside] [--verbose] [--pages N] [--rounds N] [--keep FOLDER]
// --aside takes the pages and the layouts that are kept aside. --verbose lists each field that is not right.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { hasLabelledPages } from '../extract/article/pages.mjs';
import { describeMachine } from '../support/measure.mjs';
import { benchAccuracy } from './accuracy.mjs';
import { benchSpeed } from './speed.mjs';

const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    redesigns: { type: 'string', default: '204' },
    first: { type: 'string', default: '0' },
    seeds: { type: 'string' },
    aside: { type: 'boolean', default: false },
    verbose: { type: 'boolean', default: false },
    pages: { type: 'string', default: '10000' },
    rounds: { type: 'string', default: '3' },
    keep: { type: 'string' },
  },
});
if (![undefined, 'accuracy', 'speed'].includes(values.only)) throw new Error('--only takes accuracy or speed.');
if (values.only !== 'speed' && !hasLabelledPages)
  throw new Error('The redesigns are built from the pages in ../shared/data/content.');

const root = resolve(values.keep ?? mkdtempSync(join(tmpdir(), 'weir-bench-')));
mkdirSync(root, { recursive: true });
console.log(describeMachine());
try {
  const seeds =
    values.seeds?.split(',').map(Number) ??
    Array.from({ length: Number(values.redesigns) }, (_, at) => Number(values.first) + at);
  if (values.only !== 'speed') await benchAccuracy({ root, seeds, isAside: values.aside, isVerbose: values.verbose });
  if (values.only !== 'accuracy')
    await benchSpeed({ root, pages: Number(values.pages), rounds: Number(values.rounds) });
} finally {
  if (values.keep === undefined) rmSync(root, { recursive: true, force: true });
}
