// Trains the vocabularies and the network that judge blocks.
import { writeBlockFeatures } from '../../../build/document/extract/article/block-features.js';
import { TokenMap } from '../../../build/document/extract/article/tokens.js';
import { loadVocabulary } from '../../../build/document/extract/article/vocabulary.js';
import { descend, record, seededRandom } from './descent.mjs';
import { FOLDS } from './pages.mjs';
import { HEADING_WORDS, isSymbol, NAME_WORDS, prepareVocabulary, TEXT_WORDS } from './word-weights.mjs';

export const SETTINGS = {
  names: { rate: 0.3, epochs: 4, damping: 0.01, decay: 0.002 },
  words: { rate: 0.3, epochs: 4, damping: 0.001, decay: 0.001 },
  headings: { rate: 0.3, epochs: 4, damping: 0.01, decay: 0.002 },
  network: { units: 24, steps: 1200, batch: 256, rate: 0.004, decay: 0.7, dropout: 0.3 },
};

const VOCABULARIES = { names: NAME_WORDS, words: TEXT_WORDS, headings: HEADING_WORDS };

/** How much each page counts again with its words unknown, as those of most languages are. */
const FOREIGN_WEIGHT = 0.15;

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

function describe(example, vocabularies, share) {
  const rows = record((features) => writeBlockFeatures(example, vocabularies, features));
  return { example, rows, targets: example.targets, weights: example.weights.map((weight) => weight * share) };
}

/**
 * The rows of features of every page. A page's word scores come from vocabularies that were trained without its
 * fold, or the network would learn to trust them more than they deserve on a new site.
 */
export function describeBlocks(real, small, settings = SETTINGS) {
  const trainers = mapValues(VOCABULARIES, (model, name) => prepareVocabulary(real, model, settings[name]));
  const random = seededRandom(4);
  const described = { real: [], added: [] };
  for (let fold = 0; fold < FOLDS; fold++) {
    const isInFold = ({ label }) => label.fold === fold;
    const known = mapValues(trainers, (train) => loadVocabulary(train(real.filter((one) => !isInFold(one)))));
    const symbols = new TokenMap(known.words.entries.filter(([token]) => isSymbol(token)));
    const foreign = { ...known, words: symbols, headings: new TokenMap([]) };
    for (const example of real.filter(isInFold)) {
      described.real.push(describe(example, known, 1));
      if (random() < 0.5) described.added.push(describe(example, foreign, 2 * FOREIGN_WEIGHT));
    }
    for (const example of small.filter(isInFold))
      described.added.push(describe(example, random() < 0.3 ? foreign : known, 1));
  }
  return { ...described, vocabularies: mapValues(trainers, (train) => train(real)) };
}

export function trainNetwork(described, settings = SETTINGS) {
  return descend(described, settings.network);
}
