import { expect, it } from 'vitest';
import { Request } from '../../../src/document/request/request.js';
import { folded, unfolded } from '../../../src/crawler/replay/output-codec.js';
import { visitOf } from '../../../src/crawler/executor/serialize.js';

const spider = { parse() {}, other() {} };
const plain = (n) => visitOf(spider, new Request(`http://shop.test/${n}`), 1);
const sent = (outcome) => unfolded(structuredClone(folded(outcome)));

it('sends links that are alike as their URLs', () => {
  const outcome = { items: ['{}'], visits: [plain(1), plain(2), plain(3)], isPage: true };
  expect(folded(outcome)[1]).toEqual([[plain(1), 'http://shop.test/2', 'http://shop.test/3']]);
  expect(sent(outcome)).toEqual(outcome);
});

it.each(Object.keys(plain(0)))('keeps apart visits that differ in their %s', (field) => {
  const odd = { ...plain(2), [field]: field === 'headers' ? { accept: 'text/plain' } : 'another' };
  const outcome = { items: [], visits: [plain(1), odd, plain(3)], isPage: true };
  expect(sent(outcome)).toEqual(outcome);
});

it.each([
  { isPage: false },
  { isPage: true, dropped: 1 },
  { isPage: true, uniqueKeys: [null] },
  { isPage: true, notices: [{ label: 'odd', message: 'odd' }] },
  { failure: { kind: 'missing' }, hadNoResponse: true },
])('keeps %j', (rest) => {
  const outcome = { items: ['{}'], visits: [], ...rest };
  expect(sent(outcome)).toEqual(outcome);
});
