import { expect, it } from 'vitest';
import { toQueuedRequest } from '../../../src/crawler/executor/serialize.js';
import { encodeOutput, decodeOutput } from '../../../src/crawler/executor/output-codec.js';
import { Request } from '../../../src/document/request/request.js';

const spider = { parse() {}, other() {} };
const plain = (n) => toQueuedRequest(spider, new Request(`http://shop.test/${n}`), 1);
const sent = (output, isKnown?) => decodeOutput(structuredClone(encodeOutput(output)), plain(0), isKnown);

it('sends links that are alike as their URLs', () => {
  const output = { items: ['{}'], requests: [plain(1), plain(2), plain(3)], isPage: true };
  expect(encodeOutput(output)[1]).toEqual([[plain(1), 'http://shop.test/2', 'http://shop.test/3']]);
  expect(sent(output)).toEqual({ ...output, knownLinks: 0 });
});

it.each(Object.keys(plain(0)))('keeps apart requests that differ in their %s', (field) => {
  const odd = { ...plain(2), [field]: field === 'headers' ? { accept: 'text/plain' } : 'another' };
  const output = { items: [], requests: [plain(1), odd, plain(3)], isPage: true };
  expect(sent(output)).toEqual({ ...output, knownLinks: 0 });
});

it.each([
  { isPage: false },
  { isPage: true, dropped: 1 },
  { isPage: true, uniqueKeys: [null] },
  { isPage: true, notices: [{ label: 'odd', message: 'odd' }] },
  { failure: { kind: 'missing' }, hadNoResponse: true },
])('keeps %j', (rest) => {
  const output = { items: ['{}'], requests: [], ...rest };
  expect(sent(output)).toEqual({ ...output, knownLinks: 0 });
});

it('counts known links with those that the sender has left out, unless they have options that make them other requests', () => {
  const others = [
    { headers: { accept: 'text/plain' } },
    { method: 'POST' },
    { session: 'north' },
    { refetch: true },
    { render: {} },
  ].map((options) => ({ ...plain(1), ...options }));
  const output = { items: [], requests: [plain(1), plain(2), plain(1), ...others], isPage: true, knownLinks: 5 };
  expect(sent(output, (url) => url === plain(1).url)).toEqual({
    ...output,
    requests: [plain(2), ...others],
    knownLinks: 7,
  });
});
