import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { QueryError } from '../../../src/util/errors.js';
import { describeWithShared } from '../../support/needs.js';
import { answerOf, realPages } from '../../support/real-pages.js';

const cases = JSON.parse(readFileSync(new URL('select.json', import.meta.url), 'utf8'));

function run({ html, css, xpath, variables }) {
  return (css === undefined ? parse(html).xpath(xpath, variables) : parse(html).css(css)).getAll();
}

describe('faults that users of other scrapers have reported', () => {
  it.each(cases.filter(({ want }) => want !== 'error'))('$id', (sample) => expect(run(sample)).toEqual(sample.want));
  it.each(cases.filter(({ want }) => want === 'error'))('$id', (sample) =>
    expect(() => run(sample)).toThrow(QueryError),
  );
});

describeWithShared('real pages', () => {
  it("gives all 3,250 of Chromium's answers", { timeout: 60_000 }, () => {
    const { names, answers, queries, read } = realPages();
    const wrong = [];
    let asked = 0;
    for (const name of names) {
      const page = parse(read(name), { contentType: 'text/html; charset=utf-8' });
      for (const language of ['css', 'xpath']) {
        queries[language].forEach((query, index) => {
          asked++;
          if (answerOf(page[language](query).getAll()) !== answers[name][language][index])
            wrong.push(`${name}: ${query}`);
        });
      }
    }
    expect(wrong).toEqual([]);
    expect(asked).toBe(3250);
  });
});
