import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { applyChange, findLost, restored } from '../../../src/crawler/executor/state/saved.js';
import { MAX_COMPARED, StateTracker } from '../../../src/crawler/executor/state/tracker.js';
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
  const tracker = new StateTracker(fields, () => ({ ...fields }));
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
        save(tracker.look(false));
      }
      const resumed = makeFields(size);
      for (const [name, value] of saved.entries) resumed[name] = restored(value, resumed[name]);
      // Cloning also proves that no proxy is used.
      const comparable = (f) => structuredClone({ ...f, set: [...f.set], map: [...f.map], nested: f.nested.byName });
      expect(comparable(resumed)).toEqual(comparable(fields));
      expect([resumed.tally instanceof Tally, resumed.nested.helper()]).toEqual([true, 1]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

it('reads a bounded number of entries for each look, however large the state has grown', () => {
  const fields = { seen: new Set(), byId: new Map(), rows: [], byName: {} };
  const { tracker } = tracked(fields);
  const compareEntry = vi.spyOn(tracker, 'compareEntry');
  const readsOver = (pages, perPage) => {
    compareEntry.mockClear();
    for (const _ of range(pages)) {
      for (const id of range(perPage, (n) => `id${fields.seen.size + n}`)) {
        fields.seen.add(id);
        fields.byId.set(id, { id });
        fields.rows.push((fields.byName[id] = { id }));
      }
      tracker.look(false);
    }
    return compareEntry.mock.calls.length / pages;
  };
  readsOver(1, MAX_COMPARED / 2 + 1);
  expect(readsOver(10_000, 1)).toBeLessThan(30);
  expect([...tracker.oversized]).toEqual(['rows', 'byName']);
});

it('finds a change made through another reference, or in an oversized field, at a thorough look', () => {
  const [row, rows] = [{ n: 0 }, range(MAX_COMPARED + 1)];
  const { tracker } = tracked({ rows, byId: new Map(range(500, (n) => [n, n === 3 ? row : {}])) });
  row.n = rows[7] = 'changed';
  expect(tracker.look(false)).toEqual([]);
  expect(tracker.look(true)).toEqual([
    [['rows', '7'], 'changed'],
    [['byId', 3, 'n'], 'changed'],
  ]);
});

it.each([(fields) => fields.rows.pop(), (fields) => (fields.rows = [])])(
  'finds at once that an oversized list is first cut or replaced: %#',
  (change) => {
    const fields = { rows: range(MAX_COMPARED + 1) };
    const { tracker, saved, save } = tracked(fields);
    change(fields);
    save(tracker.look(false));
    expect(restored(saved.entries.get('rows'), undefined)).toEqual(fields.rows);
  },
);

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
  expect(findLost(tracker.look(false)[0][1])).toBe(what);
});
