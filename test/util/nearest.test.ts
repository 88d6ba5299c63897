import { expect, it } from 'vitest';
import { layersFromVariables, resolveSettings } from '../../src/crawler/spider/settings.js';
import { parse } from '../../src/document/page/page.js';
import { Request } from '../../src/document/request/request.js';
import { nearest } from '../../src/util/nearest.js';
import { scratchFolder, weir } from '../support/harness.js';

const NAMES = ['body', 'data', 'form', 'callback', 'delayMs', 'retries', 'concurrency', 'maxDepth', 'ca', 'run'];

it.each([
  ['bdoy', 'body'],
  ['calback', 'callback'],
  ['delay', 'delayMs'],
  ['DELAY_MS', 'delayMs'],
  ['maxRetries', 'retries'],
  ['concurrent', 'concurrency'],
  ['rum', 'run'],
  ['proxy', undefined],
  ['meta', undefined],
  ['maxDelay', undefined],
  ['cb', undefined],
  ['', undefined],
])('takes "%s" for %s', (name, meant) => {
  expect(nearest(name, NAMES)).toBe(meant);
});

it.each([
  [() => new Request('http://a.test/', { colour: 'x' }), 'no option "colour". It takes method, headers, body,'],
  [() => parse('', { colour: 1 }), 'no option "colour". It takes '],
  [() => parse('').xpath('tokenize(.)'), '"tokenize" (XPath 1.0 has none of that name)'],
  [
    () => resolveSettings([{ origin: '-s', values: { colour: 1 } }]),
    '"colour" in -s. weir\'s docs/reference/settings.md lists',
  ],
  [() => layersFromVariables({ WEIR_COLOUR: '1' }), "WEIR_COLOUR. weir's docs/reference/settings.md lists"],
])('suggests no far-off name, and says where the right ones are: %#', (call, message) => {
  expect(call).toThrow(message);
});

it('suggests no far-off command', async () => {
  const { stderr } = await weir(scratchFolder(), ['deploy']);
  expect(stderr).toBe('There is no command "deploy". See weir --help.\n');
});
