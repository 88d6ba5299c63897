import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from 'vitest';
import { keepOnly } from '../../../src/document/css/select.js';
import { parse } from '../../../src/document/page/page.js';
import { memoize } from '../../../src/util/memoize.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

async function isCollected(ref) {
  // A WeakRef holds its target until the current job ends, and V8's compiler holds a closure until it is done with it.
  for (let tries = 0; tries < 50; tries++) {
    await setTimeout(tries * 5);
    collectGarbage();
    if (ref.deref() === undefined) return true;
  }
  return false;
}

it('keeps no page alive through the queries that were run on it', async () => {
  const queryAndForget = () => {
    const page = parse('<div class=a><p lang=en>x</p></div>');
    for (const scope of [page, page.css('div').at(0)]) {
      expect(scope.get('.a p:lang(en):contains("x"):nth-child(1)::text')).toBe('x');
      expect(scope.xpath('string(.//p[. = $x])', { x: 'x' }).get()).toBe('x');
    }
    expect(page.css('p').at(0).closest('.a').tag).toBe('div');
    return new WeakRef(page.tree);
  };
  expect(await isCollected(queryAndForget())).toBe(true);
});

it("keeps none of the full tree's arrays in the tree for `only`", async () => {
  const cut = () => {
    const { tree } = parse(`${'<p id=x>a</p>'.repeat(500)}<b id=y>kept</b>`);
    const { nodes, attributes } = tree.parts;
    return { kept: keepOnly(tree, 'b'), refs: [new WeakRef(nodes.buffer), new WeakRef(attributes.buffer)] };
  };
  const { kept, refs } = cut();
  expect([await isCollected(refs[0]), await isCollected(refs[1])]).toEqual([true, true]);
  expect(kept.textContent(0)).toBe('kept');
  expect(kept.byteLength).toBeLessThan(100);
});

it("gives XPath strings that are no slices of the page's text", () => {
  const html = `<p>${'word '.repeat(400_000)}</p>`;
  collectGarbage();
  const before = process.memoryUsage().heapUsed + process.memoryUsage().external;
  const kept = Array.from({ length: 20 }, () => parse(html).xpath('substring(//p, 1, 30)').get());
  collectGarbage();
  collectGarbage();
  expect(process.memoryUsage().heapUsed + process.memoryUsage().external - before).toBeLessThan(15e6);
  expect(kept[19]).toBe('word '.repeat(6));
});

it('forgets the oldest results, by count and by the length of their keys', () => {
  const computed = [];
  const remember = memoize(2, (key) => computed.push(key[0]));
  const [x, y] = ['x'.repeat(600_000), 'y'.repeat(600_000)];
  for (const key of ['a', 'b', 'a', 'c', 'b', 'a', x, x, y, x]) remember(key);
  expect(computed.join('')).toBe('abcaxyx');
});
