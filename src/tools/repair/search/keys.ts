/** Spells values so that those which count as the same are equal. */
import { memoize } from '../../../util/memoize.js';
import { squeeze } from '../selectors/page-text.js';

const TOKEN = /\p{L}[\p{L}\p{M}]*|\p{N}+/gu;

/** Takes the values of each page, and gives their keys. */
export type KeyMaker = (values: readonly (readonly string[])[]) => string[][];

export const makeExactKeys: KeyMaker = (values) => values.map((list) => list.map(squeeze));

const tokenize = memoize(2000, (value): readonly string[] => value.toLowerCase().match(TOKEN) ?? []);

/** How many words and numbers all the values start with, and end with. */
function countAffixes(all: readonly (readonly string[])[]): [lead: number, trail: number] {
  const [first] = all;
  if (first === undefined || all.every((tokens) => tokens.join() === first.join())) return [0, 0];
  let [lead, trail] = [0, 0];
  while (all.every((tokens) => tokens.length > lead + 1 && tokens[lead] === first[lead])) lead++;
  while (all.every((tokens) => tokens.length > lead + trail + 1 && tokens.at(-1 - trail) === first.at(-1 - trail)))
    trail++;
  return [lead, trail];
}

/** Leaves out case, punctuation and what all the values share, so "Price: $12.50" is "12,50 €". */
export const makeLooseKeys: KeyMaker = (values) => {
  const tokens = values.map((list) => list.map((value) => tokenize(value)));
  const [lead, trail] = countAffixes(tokens.flat());
  return tokens.map((list) => list.map((each) => each.slice(lead, each.length - trail).join('')));
};

/** Gives the function that takes from one of the values the part that varies, as it is written. */
export function buildTrimmer(values: readonly string[]): (value: string) => string {
  const [lead, trail] = countAffixes(values.map((value) => tokenize(value)));
  return (value) => {
    const tokens = [...value.matchAll(TOKEN)];
    const [first, last] = [tokens.at(lead), tokens.at(-1 - trail)];
    return first === undefined || last === undefined ? value : value.slice(first.index, last.index + last[0].length);
  };
}

/** The one number in a text, whichever mark it has for decimals. */
export function readNumber(text: string): number | undefined {
  const numbers = text.match(/\d+(?:[.,]\d+)*/g);
  if (numbers?.length !== 1) return undefined;
  const [, whole, fraction = '0'] = /^(.*?)(?:[.,](\d{1,2}))?$/.exec(numbers[0]) ?? [];
  return Number(`${whole.replaceAll(/\D/g, '')}.${fraction}`);
}
