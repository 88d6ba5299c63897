// Labelled pages as the trainer needs them: each block with a target and a weight.
import { surveyPage } from '../../../build/document/extract/article/survey.js';
import { readBlock } from '../../../build/document/extract/article/text.js';
import { parse } from '../../../build/index.js';
import { align, findOmissions } from './align.mjs';
import { seededRandom } from './descent.mjs';
import { readBody } from './pages.mjs';
import { makeSmallPage } from './small-pages.mjs';
import { noteSpellings } from './word-weights.mjs';

/** How much a generated page counts beside a real one. */
const SMALL_PAGE_WEIGHT = 0.2;

export function openPage(body, url) {
  return parse(body, { url, contentType: 'text/html; charset=utf-8' });
}

/** The score is a mean over pages, so a block counts by its share of its page. A page with no label counts for nothing. */
function weigh(outline, aligned, pageWeight) {
  const omitted = findOmissions(outline, aligned);
  const sizes = aligned.map(({ words }, at) => (omitted[at] ? 0 : words + 2));
  const content = sizes.reduce((sum, size, at) => sum + size * aligned[at].share, 0);
  const all = sizes.reduce((sum, size) => sum + size, 0);
  return Float32Array.from(sizes, (size) =>
    content === 0 ? 0 : (10 * pageWeight * size) / (content + 100 + all / 10),
  );
}

function toExample(label, body, pageWeight) {
  const survey = surveyPage(openPage(body, label.url).content);
  const texts = survey.layout.blocks.map((block) => readBlock(survey.layout, block));
  noteSpellings(survey.layout, texts);
  const aligned = align(texts, label.text);
  const targets = Float32Array.from(aligned, ({ share }) => share);
  return { ...survey, label, aligned, targets, weights: weigh(survey.outline, aligned, pageWeight) };
}

export function readExamples(labels) {
  return labels.map((label) => toExample(label, readBody(label), 1));
}

export function makeSmallExamples(labels) {
  const random = seededRandom(3);
  const articles = labels.filter(({ type }) => type === 'article');
  return [...articles, ...articles].flatMap((label) => {
    const sameFold = articles.filter((other) => other.fold === label.fold && other !== label);
    const page = makeSmallPage(label, sameFold[Math.floor(random() * sameFold.length)], random);
    if (page === null) return [];
    return [
      toExample(
        { ...label, url: random() < 0.5 ? undefined : 'https://example.com/page', text: page.text },
        page.html,
        SMALL_PAGE_WEIGHT,
      ),
    ];
  });
}
