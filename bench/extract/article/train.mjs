// Trains the weights of page.article() on all the labelled pages, and writes them to its weights.ts. Build first.
//   --validate    writes nothing, and cross-validates on the tuning pages. Judge every change by this
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { format, resolveConfig } from 'prettier';
import { readLabels } from './pages.mjs';
import { trainWeights } from './training.mjs';

const WEIGHTS_FILE = fileURLToPath(new URL('../../../src/document/extract/article/weights.ts', import.meta.url));

async function writeWeights(weights) {
  const source = `// Written by bench/extract/article/train.mjs, from WCXB 1.0 (Murrough Foley, CC BY 4.0). Don't edit it.
import type { Weights } from './models.js';

export const WEIGHTS: Weights = ${JSON.stringify(weights)};
`;
  writeFileSync(WEIGHTS_FILE, await format(source, { ...(await resolveConfig(WEIGHTS_FILE)), filepath: WEIGHTS_FILE }));
}

const { values: flags } = parseArgs({ options: { validate: { type: 'boolean' } } });
const labels = readLabels();
if (flags.validate)
  trainWeights(
    labels.filter(({ keptAside }) => !keptAside),
    true,
  );
else await writeWeights(trainWeights(labels));
