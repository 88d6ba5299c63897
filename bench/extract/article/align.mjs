// Finds which of a page's blocks a label's text was taken from.
import { words } from './scores.mjs';

/** Long runs of words are matched first, so that a heading is told from its copy in a table of contents. */
const RUN_LENGTHS = [48, 24, 12, 7, 4];

function indexRuns(tokens, isTaken, length) {
  const starts = new Map();
  for (let at = 0, free = 0; at < tokens.length; at++) {
    free = isTaken[at] ? 0 : free + 1;
    if (free < length) continue;
    const key = tokens.slice(at + 1 - length, at + 1).join(' ');
    if (starts.get(key)?.push(at + 1 - length) === undefined) starts.set(key, [at + 1 - length]);
  }
  return starts;
}

/** For each block, how many words it has and what share of them is in the label. Each label word is used once. */
export function align(texts, label) {
  const byBlock = texts.map(words);
  const page = byBlock.flat();
  const wanted = words(label);
  const matched = new Uint8Array(page.length);
  const taken = new Uint8Array(wanted.length);
  const take = (at, from, length) => {
    matched.fill(1, at, at + length);
    taken.fill(1, from, from + length);
  };
  const commonRun = (at, from) => {
    let run = 0;
    while (at + run < page.length && page[at + run] === wanted[from + run] && !matched[at + run] && !taken[from + run])
      run++;
    return run;
  };
  for (const length of RUN_LENGTHS) {
    const starts = indexRuns(wanted, taken, length);
    const firstWords = new Set(Array.from(starts.values(), ([from]) => wanted[from]));
    for (let at = 0; at < page.length; at++) {
      if (matched[at] || !firstWords.has(page[at])) continue;
      const from = starts.get(page.slice(at, at + length).join(' '))?.find((one) => commonRun(at, one) >= length);
      if (from !== undefined) take(at, from, commonRun(at, from));
    }
  }

  let offset = 0;
  const spans = byBlock.map(({ length }) => ({ at: (offset += length) - length, length }));
  const share = ({ at, length }) => matched.subarray(at, at + length).reduce((sum, one) => sum + one, 0) / length;

  // A block of a few words counts only near text that has been matched, and the nearest copy is taken first.
  const short = [1, 2, 3].map((length) => indexRuns(wanted, taken, length));
  for (const reach of [1, 1, 2, 4, 8]) {
    spans.forEach(({ at, length }, block) => {
      if (length === 0 || length > 3 || matched[at]) return;
      if (!spans.slice(Math.max(0, block - reach), block + reach + 1).some((span) => share(span) > 0.5)) return;
      const from = short[length - 1].get(byBlock[block].join(' '))?.find((one) => commonRun(at, one) >= length);
      if (from !== undefined) take(at, from, length);
    });
  }
  const shares = spans.map((span) => (span.length === 0 ? null : share(span)));
  // A block with no words, such as a cell with a dash, goes with its neighbours.
  return spans.map(({ length }, at) => ({
    words: length,
    share: shares[at] ?? Math.min(shares[at - 1] ?? 0, shares[at + 1] ?? 0),
  }));
}

const MIN_OMISSION = 150;

/**
 * Marks the blocks of which a label says nothing reliable. Some labels stop part of the way through an article or a
 * thread, and a model that learnt from those would cut long pages short. The sign is much unlabelled text in the same
 * markup as the labelled text.
 */
export function findOmissions({ blocks }, aligned) {
  const labelled = new Map();
  let [total, last] = [0, -1];
  aligned.forEach(({ words: count, share }, at) => {
    labelled.set(blocks[at].box.path, (labelled.get(blocks[at].box.path) ?? 0) + count * share);
    total += count * share;
    if (share > 0.5 && count > 8) last = at;
  });
  const kept = new Set(blocks.filter((_, at) => aligned[at].share > 0.5).map(({ hash }) => hash));
  const omitted = aligned.map(
    ({ share }, at) => share < 0.5 && labelled.get(blocks[at].box.path) > 0.2 * total && !kept.has(blocks[at].hash),
  );
  const omittedWords = aligned.reduce((sum, { words: count }, at) => sum + (omitted[at] ? count : 0), 0);
  if (omittedWords < Math.max(MIN_OMISSION, 0.15 * total)) return omitted.fill(false);
  return omitted.fill(true, last + 1, omitted.lastIndexOf(true));
}
