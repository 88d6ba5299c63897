import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyChange, findLost, restored } from '../../../src/crawler/executor/state/saved.js';
import { StateTracker } from '../../../src/crawler/executor/state/tracker.js';
import { range } from '../../support/crawling.js';

class Tally {
  count = 0;
}

const makeFields = (size) => ({
  set: new Set(range(size)),
  map: new Map(range(size, (n) => [n, { hits: 0, tags: [] }])),
  list: range(size, (n) => ({ n })),
  nested: { byName: Object.fromEntries(range(size, (n) => [`k${n}`, [n]])), helper: () => 1 },
  tally: new Tally(),
  when: new Date(0),
});

function tracked(fields) {
  const tracker = new StateTracker(fields, {
    read: () => ({ ...fields }),
    write: (name, value) => (fields[name] = value),
  });
  const saved = { kind: 'record', entries: new Map() };
  const save = (changes) => deserialize(serialize(changes)).forEach((change) => applyChange(saved, change));
  save(Object.keys(fields).map((name) => tracker.whole(name)));
  return { tracker, saved, save };
}

const EDITS = [
  (f, n) => f.set.add(n),
  (f, n) => f.set.delete(n),
  (f, n) => (f.set.delete(n), f.set.add(n)),
  (f, n) => n % 50 === 0 && f.set.clear(),
  (f, n) => f.map.set(n, { hits: n, tags: [] }),
  (f, n) => f.map.has(n) && f.map.get(n).tags.push(BigInt(n)),
  (f, n) => f.map.delete(n),
  (f) => f.map.forEach((value) => value.hits++),
  (f, n) => f.list.push({ n }),
  (f) => f.list.pop(),
  (f) => f.list.shift(),
  (f, n) => n < f.list.length && f.list[n].n++,
  (f, n) => (f.list.length = Math.min(f.list.length, n + 100)),
  (f) => f.list.sort((a, b) => b.n - a.n),
  (f, n) => (f.list = f.list.filter((each) => each.n !== n)),
  (f, n) => (f.nested.byName[`k${n}`] ??= []).push(n),
  (f, n) => delete f.nested.byName[`k${n}`],
  (f) => f.tally.count++,
  (f, n) => f.when.setTime(n),
];

it('rebuilds the fields, in their order, from the changes that each look gives', () => {
  const edit = fc.tuple(fc.constantFrom(...EDITS), fc.nat(220));
  const property = fc.property(
    fc.constantFrom(3, 125, 200),
    fc.array(fc.array(edit, { maxLength: 5 }), { minLength: 5 }),
    (size, pages) => {
      const fields = makeFields(size);
      const { tracker, saved, save } = tracked(fields);
      for (const edits of pages) {
        for (const [change, n] of edits) change(fields, n);
        save(tracker.look());
      }
      tracker.release();
      const resumed = makeFields(size);
      for (const [name, value] of saved.entries) resumed[name] = restored(value, resumed[name]);
      // Cloning also proves that no proxy is left.
      const comparable = (f) => structuredClone({ ...f, set: [...f.set], map: [...f.map], nested: f.nested.byName });
      expect(comparable(resumed)).toEqual(comparable(fields));
      expect([resumed.tally instanceof Tally, resumed.nested.helper()]).toEqual([true, 1]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it('reads a bounded number of entries for each look, however large the state has grown', () => {
  const fields = { seen: new Set(), rows: [], byId: {} };
  const { tracker } = tracked(fields);
  const readsOver = (pages) =>
    range(pages, () => {
      const id = `id${fields.seen.size}`;
      fields.seen.add(id);
      fields.rows.push((fields.byId[id] = { id }));
      tracker.look();
      return tracker.entriesRead;
    }).reduce((sum, reads) => sum + reads) / pages;
  readsOver(1000);
  expect(readsOver(10_000)).toBeLessThan(30);
});

it('finds a change made through another reference, at a thorough look', () => {
  const rows = range(500);
  const { tracker } = tracked({ rows });
  tracker.look();
  rows[7] = 'changed';
  expect(tracker.look(true)).toEqual([[['rows', '7'], 'changed']]);
});

it.each([
  [() => () => 1, 'a function'],
  [() => ({ deep: [new URL('http://a.test/')] }), 'an object of the class URL'],
  [() => new Tally(), 'an object of the class Tally'],
  [() => new Set([{}]), 'a Map or a Set with objects as its keys'],
  [() => ((loop) => Object.assign(loop, { loop }))({}), 'an object that holds itself, or is nested too deeply'],
  [
    () => ((nodes) => nodes.map((node) => Object.assign(node, { links: [...nodes] })))(range(100, () => ({}))),
    'an object that holds itself, or is nested too deeply',
  ],
  [() => range(1e5).reduce((next) => ({ next }), null), 'an object that holds itself, or is nested too deeply'],
])("says what it can't save: %#", (make, what) => {
  const fields = { value: null };
  const { tracker } = tracked(fields);
  fields.value = make();
  expect(findLost(tracker.look()[0][1])).toBe(what);
});
