// Trains the networks that pick the title, the author and the date from their candidates.
import { listAuthors } from '../../../build/document/extract/article/author.js';
import { listDates } from '../../../build/document/extract/article/date.js';
import { Declared } from '../../../build/document/extract/article/declared.js';
import { readLanguage } from '../../../build/document/extract/article/language.js';
import { readSubject } from '../../../build/document/extract/article/survey.js';
import { listTitles } from '../../../build/document/extract/article/title.js';
import { descend, record } from './descent.mjs';
import { sameDay, sameWords } from './scores.mjs';

export const FIELDS = {
  title: { list: listTitles, isRight: sameWords },
  author: { list: listAuthors, isRight: sameWords },
  date: { list: listDates, isRight: sameDay },
};

export const FIELD_SETTINGS = { units: 12, steps: 800, batch: 128, rate: 0.01, decay: 0.3, dropout: 0.1 };

/** A page as it is, as it is with no JSON-LD, and with nothing declared but its title. */
export function toReadings(example, chosen) {
  const reading = { ...example, chosen, language: readLanguage(example, chosen) };
  const bare = Object.assign(new Declared(example.layout.tree, []), { metas: new Map() });
  const others = [new Declared(example.layout.tree, []), bare].map((declared) => ({
    ...reading,
    declared,
    subject: readSubject(example.layout, example.outline, declared, example.url),
  }));
  return [reading, ...others].map((one, at) => ({ ...one, isReal: at === 0, share: [1, 0.7, 0.3][at] }));
}

export function describeCandidates(readings, field) {
  const { list, isRight } = FIELDS[field];
  return readings.map((reading) => {
    const { values, describe } = list(reading);
    const wanted = reading.label[field];
    const targets = values.map((value) => +(Boolean(wanted) && isRight(value, wanted)));
    // Many labels lack an author or a date that the page does give, so an empty one is weak evidence.
    const weight = reading.share * (wanted ? 1 : 0.5);
    return { example: reading, values, rows: record(describe), targets, weights: values.map(() => weight) };
  });
}

export function trainField(described) {
  return descend(described, FIELD_SETTINGS);
}
