import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseHtml, scanPathInUse } from '../../../src/document/html/parser.js';
import { Namespace } from '../../../src/document/tree/layout.js';
import { Source } from '../../../src/document/tree/source.js';
import { dumpTree } from '../../support/dump-tree.js';
import { describeWithShared, SHARED } from '../../support/needs.js';

const FOLDER = `${SHARED}data/html5lib/tree-construction/`;

function contextOf(line: string | undefined) {
  if (line === undefined) return undefined;
  const [first, second] = line.split(' ');
  if (second === undefined) return { name: first, namespace: Namespace.Html };
  return { name: second, namespace: first === 'svg' ? Namespace.Svg : Namespace.MathMl };
}

function runsIn(file: string) {
  const tests = `\n\n${readFileSync(FOLDER + file, 'utf8')}`.split('\n\n#data\n').slice(1);
  return tests.flatMap((test) => {
    const errorsAt = `\n${test}`.indexOf('\n#errors\n');
    const sections = test.slice(errorsAt);
    const modes = sections.includes('\n#script-on\n')
      ? [true]
      : sections.includes('\n#script-off\n')
        ? [false]
        : [false, true];
    return modes.map((scripting) => ({
      input: test.slice(0, Math.max(errorsAt - 1, 0)),
      options: { scripting, context: contextOf(/\n#document-fragment\n(.*)/.exec(sections)?.[1]) },
      tree: sections.slice(sections.indexOf('#document\n') + '#document\n'.length).replace(/\n+$/, ''),
    }));
  });
}

describeWithShared('html5lib tree construction', () => {
  const files = readdirSync(FOLDER).filter((file) => file.endsWith('.dat'));

  it('has all 3,549 runs, and a kernel to run them on', () => {
    expect(files.flatMap(runsIn)).toHaveLength(3549);
    expect(scanPathInUse()).toBe('simd');
  });

  for (const scanPath of ['simd', 'plain'] as const) {
    it.each(files)(`builds every tree of %s on the ${scanPath} path`, (file) => {
      for (const { input, options, tree } of runsIn(file)) {
        const built = parseHtml(Source.fromString(input), { ...options, scanPath });
        expect.soft(dumpTree(built), JSON.stringify({ input, ...options })).toBe(tree);
      }
    });
  }
});
