// Logistic regression on single words: those of class names, and those of the text.
import { sigmoid } from '../../../build/document/extract/article/network.js';
import { countTokens, NAME_LETTERS, toToken } from '../../../build/document/extract/article/tokens.js';
import { nameReach, WORD_UNIT } from '../../../build/document/extract/article/vocabulary.js';
import { seededRandom } from './descent.mjs';

/** Tokens are hashes, and the weights file lists words. */
const spellings = new Map(['<hidden>', '<unspoken>', '<custom>', '0'].map((word) => [toToken(word), word]));

function listTokens({ pool, firstToken, endToken }) {
  return pool.slice(firstToken, endToken);
}

export function noteSpellings({ tree, boxes }, texts) {
  const note = (word) => spellings.set(toToken(word), word);
  for (const word of new Set(
    texts
      .join(' ')
      .toLowerCase()
      .match(/\p{L}+|[^\s\p{L}]/gu),
  ))
    note(word);
  for (const { node, markup } of boxes.slice(1)) {
    if (listTokens(markup).every((token) => spellings.has(token))) continue;
    note(`<${tree.tagName(node)}>`);
    const names = ['class', 'id', 'role', 'itemprop', 'data-testid'].map((name) => tree.attributeNamed(node, name));
    for (const word of `${tree.tagName(node)} ${names.join(' ')}`.match(/[A-Z]+[a-z]*|[a-z]+/g))
      note(word.toLowerCase().slice(0, NAME_LETTERS));
  }
}

/** Whether a token is a sign or a number, which every language has. */
export function isSymbol(token) {
  return !/\p{L}/u.test(spellings.get(token));
}

/** Numbers the tokens that many domains use, so that no weight is about one site. */
function numberTokens(examples, parts, minDomains) {
  const domains = new Map();
  for (const example of examples) {
    for (const token of new Set([...new Set(parts(example).map(({ run }) => run))].flatMap(listTokens))) {
      if (domains.get(token)?.add(example.label.domain) === undefined)
        domains.set(token, new Set([example.label.domain]));
    }
  }
  const common = [...domains].filter(([token, { size }]) => size >= minDomains && spellings.has(token));
  return new Map(common.map(([token], at) => [token, at]));
}

/** An example's parts, as lists of token numbers in one array. */
function flatten(parts, numbers) {
  const ends = new Int32Array(parts.length + 1);
  const items = [];
  parts.forEach(({ run }, at) => {
    for (const token of listTokens(run)) if (numbers.has(token)) items.push(numbers.get(token));
    ends[at + 1] = items.length;
  });
  const scales = Float32Array.from(parts, ({ run, scale }) => scale / Math.sqrt(countTokens(run) + 1));
  return { ends, items: Int32Array.from(items), scales };
}

/** The model of words in the text. A bias for each length and link share keeps the words from standing for those. */
export const TEXT_WORDS = {
  minDomains: 20,
  parts: ({ outline }) => outline.blocks.map((run) => ({ run, scale: 1 })),
  bias: ({ length, linkLength }) => 2 * Math.floor(Math.log2(length + 1)) + +(linkLength > length / 2),
  toBlocks: (_, scores) => scores,
  toParts: (_, errors) => errors,
};

/** The model of words in names. A block's score is the sum over the boxes around it. */
export const NAME_WORDS = {
  minDomains: 8,
  parts: ({ outline: { boxes } }) =>
    boxes.map((box) => ({ run: box.markup, scale: box.parent === null ? 0 : nameReach(box, boxes[0]) })),
  bias: TEXT_WORDS.bias,
  toBlocks({ outline: { boxes, blocks } }, scores) {
    for (const { index, parent } of boxes) scores[index] += parent === null ? 0 : scores[parent.index];
    return blocks.map(({ box }) => scores[box.index]);
  },
  toParts({ outline: { boxes, blocks } }, errors) {
    const byBox = new Float32Array(boxes.length);
    blocks.forEach(({ box }, at) => (byBox[box.index] += errors[at]));
    for (let at = boxes.length - 1; at > 0; at--) byBox[boxes[at].parent.index] += byBox[at];
    return byBox;
  },
};

/** The model of words in headings. A block's score is the sum over the sections that it is in. */
export const HEADING_WORDS = {
  minDomains: 8,
  parts: ({ outline: { sections, blocks }, subject }) =>
    sections.all.map(({ heading }) => ({ run: blocks[heading], scale: +(heading !== subject.headline) })),
  bias: TEXT_WORDS.bias,
  toBlocks({ outline: { sections } }, scores) {
    for (const { index, parent } of sections.all) scores[index] += parent === null ? 0 : scores[parent.index];
    return sections.byBlock.map((section) => (section === null ? 0 : scores[section.index]));
  },
  toParts({ outline: { sections } }, errors) {
    const bySection = new Float32Array(sections.all.length);
    sections.byBlock.forEach((section, at) => section !== null && (bySection[section.index] += errors[at]));
    for (const { index, parent } of sections.all.toReversed())
      if (parent !== null) bySection[parent.index] += bySection[index];
    return bySection;
  },
};

/** Gives a function that trains on some of the examples, by AdaGrad with a page as a batch. */
export function prepareVocabulary(all, model, { rate, epochs, damping, decay }) {
  const numbers = numberTokens(all, model.parts, model.minDomains);
  const flat = new Map(all.map((one) => [one, flatten(model.parts(one), numbers)]));
  return (examples) => {
    const weights = new Float64Array(numbers.size + 64);
    const squares = new Float64Array(weights.length).fill(damping);
    const gradients = new Float64Array(weights.length);
    const random = seededRandom(2);
    for (let epoch = 0; epoch < epochs; epoch++) {
      const order = examples.map((example) => [random(), example]).sort(([a], [b]) => a - b);
      for (const [, example] of order) {
        const { ends, items, scales } = flat.get(example);
        const scores = new Float32Array(scales.length);
        for (let part = 0; part < scores.length; part++)
          for (let at = ends[part]; at < ends[part + 1]; at++) scores[part] += weights[items[at]] * scales[part];
        const byBlock = model.toBlocks(example, scores);
        const errors = example.outline.blocks.map((block, at) => {
          const bias = numbers.size + model.bias(block);
          const error = example.weights[at] * (sigmoid(byBlock[at] + weights[bias]) - example.targets[at]);
          gradients[bias] += error;
          return error;
        });
        const byPart = model.toParts(example, errors);
        for (let part = 0; part < scores.length; part++)
          for (let at = ends[part]; at < ends[part + 1]; at++) gradients[items[at]] += byPart[part] * scales[part];
        for (let at = 0; at < weights.length; at++) {
          if (gradients[at] === 0) continue;
          const gradient = gradients[at] + (at < numbers.size ? decay * weights[at] : 0);
          weights[at] -= (rate * gradient) / Math.sqrt((squares[at] += gradient ** 2));
          gradients[at] = 0;
        }
      }
    }
    const byWeight = {};
    for (const [token, at] of numbers) {
      const units = Math.round(weights[at] / WORD_UNIT);
      if (Math.abs(units) > 1) (byWeight[units] ??= []).push(spellings.get(token));
    }
    return Object.fromEntries(Object.entries(byWeight).map(([units, list]) => [units, list.sort().join(' ')]));
  };
}
