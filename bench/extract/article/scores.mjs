// How an extractor's answer is compared with a label.

export function words(text) {
  return (text ?? '').toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
}

function overlap(found, wanted) {
  const left = new Map();
  for (const token of wanted) left.set(token, (left.get(token) ?? 0) + 1);
  let common = 0;
  for (const token of found) {
    if (!(left.get(token) > 0)) continue;
    left.set(token, left.get(token) - 1);
    common++;
  }
  return common;
}

function f1(found, wanted) {
  return found.length + wanted.length === 0 ? 1 : (2 * overlap(found, wanted)) / (found.length + wanted.length);
}

export function wordF1(found, wanted) {
  return f1(words(found), words(wanted));
}

function shingles(text) {
  const all = words(text);
  return all.slice(0, Math.max(1, all.length - 3)).map((_, at) => all.slice(at, at + 4).join(' '));
}

export function shingleF1(found, wanted) {
  return f1(shingles(found), shingles(wanted));
}

export function sameWords(found, wanted) {
  return words(found).join(' ') === words(wanted).join(' ');
}

export function mean(values) {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function sameDay(found, wanted) {
  return (found ?? '').slice(0, 10) === wanted.slice(0, 10);
}
