import { expect, it } from 'vitest';
import { parse } from '../../../src/index.js';
import { describeWithShared } from '../../support/needs.js';
import { digestOf, realPages } from '../../support/real-pages.js';

describeWithShared('real pages', () => {
  const { names, answers, read } = realPages();

  it.each(names)('serializes %s as Chromium does', (name) => {
    expect(digestOf(parse(read(name), { contentType: 'text/html; charset=utf-8' }).get(':root'))).toBe(
      answers[name].html,
    );
  });
});
