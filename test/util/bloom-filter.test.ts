import { expect, it } from 'vitest';
import { digestOf } from '../../src/crawler/model/fingerprint.js';
import { BloomFilter } from '../../src/util/bloom-filter.js';

it('has every member, and takes few others for one', () => {
  const filter = new BloomFilter();
  const digests = Array.from({ length: 100_000 }, (_, n) => digestOf(`${n}`));
  const members = [...digests.splice(50_000), '', 'a'];
  for (const digest of members) filter.add(digest);
  expect(members.every((digest) => filter.mayHave(digest))).toBe(true);
  expect(digests.filter((digest) => filter.mayHave(digest)).length).toBeLessThan(100);
});
