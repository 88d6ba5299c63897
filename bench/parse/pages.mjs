// Races the parsers over a set of pages.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { median, printTable } from '../support/measure.mjs';
import { ENGINES, parseWithWeir, timeExternal, timeInProcess } from './engines.mjs';

const ROUNDS = 7;
/** V8 takes a second or two to finish optimizing a parser, and C is optimized from the start. */
const WARM_UP_MS = 2000;

const sum = (values) => values.reduce((total, value) => total + value, 0);
const megabytesPerSecond = (bytes, ms) => bytes / ms / 1000;

function reportTrees(pages) {
  const [weir, ...peers] = ENGINES;
  const outlines = pages.map(({ bytes }) => weir.outline(weir.parse(bytes)));
  for (const peer of peers) {
    const differing = pages.filter(({ bytes }, index) => peer.outline(peer.parse(bytes)) !== outlines[index]);
    const names = differing.slice(0, 5).map(({ file }) => basename(file));
    const examples = differing.length === 0 ? '' : `: ${names.join(', ')}${differing.length > 5 ? ', ...' : ''}`;
    console.log(`${peer.name}'s tree differs from weir's on ${differing.length} of ${pages.length} pages${examples}`);
  }
  const shares = pages.map(({ bytes }) => parseWithWeir(bytes).byteLength / bytes.length);
  console.log(
    `A tree's arrays take ${median(shares).toFixed(2)} times its page's size, and ${Math.max(...shares).toFixed(2)} at most.`,
  );
}

/** Prints MB/s, and how many times faster weir is. Gives each parser's total MB/s. */
export function benchPages(files, externals) {
  const pages = files.map((file) => ({ file, bytes: readFileSync(file) }));
  const engines = [ENGINES[0], ...externals, ...ENGINES.slice(1)];
  const rounds = engines.map(() => []);
  for (const engine of ENGINES) timeInProcess(engine, pages, WARM_UP_MS);
  for (let round = 0; round < ROUNDS; round++) {
    engines.forEach((engine, index) => {
      // Nobody pays for another's garbage.
      globalThis.gc?.();
      rounds[index].push((engine.command ? timeExternal : timeInProcess)(engine, pages));
    });
  }
  const times = rounds.map((ofEngine) => pages.map((_, page) => median(ofEngine.map((round) => round[page]))));
  const totals = rounds.map((ofEngine) => median(ofEngine.map(sum)));
  const totalBytes = sum(pages.map(({ bytes }) => bytes.length));
  const row = (label, bytes, [own, ...others]) => [
    label,
    (bytes / 1000).toFixed(0),
    megabytesPerSecond(bytes, own).toFixed(0),
    ...others.map(
      (ms) => `${megabytesPerSecond(bytes, ms).toFixed(0)} (${(ms / own).toFixed(ms / own < 10 ? 2 : 1)}x)`,
    ),
  ];
  printTable([
    ['MB/s (weir is x times as fast)', 'KB', ...engines.map(({ name }) => name)],
    ...pages.map(({ file, bytes }, page) =>
      row(
        basename(file),
        bytes.length,
        times.map((ofEngine) => ofEngine[page]),
      ),
    ),
    row('total', totalBytes, totals),
  ]);
  reportTrees(pages);
  return engines.map(({ name }, index) => ({ name, speed: megabytesPerSecond(totalBytes, totals[index]) }));
}
