// From labelled pages to all the weights of page.article(). It is seeded, so the same code gives the same weights.
import { chooseBlocks } from '../../../build/document/extract/article/choose.js';
import { Network } from '../../../build/document/extract/article/network.js';
import { joinBlocks } from '../../../build/document/extract/article/text.js';
import { replay } from './descent.mjs';
import { makeSmallExamples, readExamples } from './examples.mjs';
import { FOLDS } from './pages.mjs';
import { mean, shingleF1, wordF1 } from './scores.mjs';
import { describeBlocks, trainNetwork } from './train-content.mjs';
import { describeCandidates, FIELDS, toReadings, trainField } from './train-fields.mjs';

/** Gives each of `tested` the `scores` of a network that was trained without its fold. */
function crossValidate(all, tested, train) {
  for (let fold = 0; fold < FOLDS; fold++) {
    const isInFold = ({ example }) => example.label.fold === fold;
    const network = new Network(train(all.filter((one) => !isInFold(one))));
    for (const one of tested.filter(isInFold)) one.scores = network.score(replay(one.rows));
  }
}

function choose({ example, scores }) {
  return chooseBlocks(example, scores).filter((at) => at !== example.subject.headline);
}

function reportContent(described) {
  const results = described.map((one) => {
    const { label, layout } = one.example;
    return { label, text: joinBlocks(layout, choose(one)) };
  });
  const score = (f1, type) =>
    mean(
      results.filter(({ label }) => !type || label.type === type).map(({ label, text }) => f1(text, label.text)),
    ).toFixed(3);
  const types = [...new Set(results.map(({ label }) => label.type))].sort((a, b) => a.localeCompare(b));
  console.log(
    `Cross-validated word F1: ${score(wordF1)} (${types.map((type) => `${type} ${score(wordF1, type)}`).join(', ')})`,
  );
  console.log(`Cross-validated shingle F1 of articles: ${score(shingleF1, 'article')}`);
}

function reportField(described, field) {
  const labelled = described.filter(({ example }) => example.isReal && example.label[field]);
  crossValidate(described, labelled, trainField);
  const right = labelled.map(({ targets, scores }) => targets[scores.indexOf(Math.max(...scores))] ?? 0);
  console.log(`Cross-validated share of pages whose best ${field} candidate is right: ${mean(right).toFixed(3)}`);
}

/** With `validates`, it also prints the scores of a cross-validation by domain. */
export function trainWeights(labels, validates = false) {
  const { real, added, vocabularies } = describeBlocks(readExamples(labels), makeSmallExamples(labels));
  if (validates) {
    crossValidate([...real, ...added], real, trainNetwork);
    reportContent(real);
  }
  const weights = { ...vocabularies, content: trainNetwork([...real, ...added]) };
  const network = new Network(weights.content);
  const readings = real.flatMap(({ example, rows }) =>
    toReadings(example, choose({ example, scores: network.score(replay(rows)) })),
  );
  for (const field of Object.keys(FIELDS)) {
    const described = describeCandidates(readings, field);
    if (validates) reportField(described, field);
    weights[field] = trainField(described);
  }
  return weights;
}
