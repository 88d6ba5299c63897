import fc from 'fast-check';
import { expect, it } from 'vitest';
import { frameIn, FrameReader, FrameWriter } from '../../../src/crawler/cluster/frames.js';

const move = fc.oneof(
  fc.record({
    write: fc.oneof({ weight: 30, arbitrary: fc.string({ unit: 'binary' }) }, fc.constant('é\n'.repeat(200_000))),
  }),
  fc.constantFrom('deliver', 'deliver', 'lose', 'repeat', 'confirm', 'flush'),
);

it('gives each report once and in order, whatever frames Redis loses or repeats', async () => {
  const property = fc.asyncProperty(fc.array(move, { maxLength: 60, size: 'max' }), async (moves) => {
    const [inbox, written, read] = [[], [], []];
    const writer = new FrameWriter(
      'w',
      async (frame) => void inbox.push(frame),
      () => ({ kind: 'status' }),
    );
    const reader = new FrameReader();
    const actions = {
      deliver: () => inbox.length > 0 && read.push(...reader.read(frameIn(inbox.shift()))),
      lose: () => inbox.shift(),
      repeat: () => inbox.length > 0 && inbox.push(inbox[0]),
      confirm: () => writer.confirm(reader.receipt),
      flush: () => writer.flush(),
    };
    for (const each of moves) {
      if (typeof each === 'string') await actions[each]();
      else writer.write({ kind: 'note', line: written[written.push(each.write) - 1] });
    }
    for (let ticks = 0; ticks < 3; ticks++) {
      await writer.flush();
      while (inbox.length > 0) actions.deliver();
      actions.confirm();
    }
    expect(read.flatMap(({ line }) => line ?? [])).toEqual(written);
  });
  await fc.assert(property, { seed: 9, numRuns: 150 });
});
