import { expect, it } from 'vitest';
import { parse } from '../../../src/index.js';
import { faultIn } from '../../fuzz/check.mjs';
import { SLOW_PAGES } from '../../support/slow-pages.mjs';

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
