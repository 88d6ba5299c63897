import { expect, it } from 'vitest';
import { PageLimitError, parse } from '../../../src/index.js';
import { reopeningBomb } from '../../support/slow-pages.mjs';

it.each([
  ['a tree that outgrows its page', () => reopeningBomb(5000), /limit of [\d,]+ nodes/],
  [
    'a huge tag that is reopened again and again',
    () => `<p><b id=${'x'.repeat(1e6)}>${'<p>x'.repeat(5000)}`,
    /limit of [\d,]+ nodes/,
  ],
  ['a page over 512 MB', () => new Uint8Array(512 * 2 ** 20 + 1), /the limit is 512 MB/],
])('refuses %s, and goes on working', (_, make, message) => {
  const attempt = () => parse(make()).css('p');
  expect(attempt).toThrow(PageLimitError);
  expect(attempt).toThrow(message);
  expect(parse('<p><b>fine').get('p')).toBe('<p><b>fine</b></p>');
});
