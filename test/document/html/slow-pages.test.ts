import { expect, it } from 'vitest';
import { PageLimitError, parse } from '../../../src/index.js';
import { faultIn } from '../../fuzz/check.mjs';
import { reopeningBomb, SLOW_PAGES } from '../../support/slow-pages.mjs';

// The benchmark times these. Here they show that nothing recurses, and that the indexes which keep them fast are right.
it.each(Object.keys(SLOW_PAGES))('parses and serializes %s', (name) => {
  const page = parse(SLOW_PAGES[name](30_000));
  expect(page.get(':root')).toMatch(/^<html><head>.*<\/html>$/s);
  expect(faultIn({ bytes: Buffer.from(SLOW_PAGES[name](300)) })).toBeUndefined();
});

it('keeps all of 200,000 nested elements, and of 200,000 attributes', () => {
  expect(parse('<div>'.repeat(200_000)).get('body')).toBe(
    `<body>${'<div>'.repeat(200_000)}${'</div>'.repeat(200_000)}</body>`,
  );
  const attributes = parse(SLOW_PAGES['one tag with many attributes'](200_000)).css('p').at(0).attrs;
  expect([Object.keys(attributes).length, attributes.a199999]).toEqual([200_000, '199999']);
});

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
