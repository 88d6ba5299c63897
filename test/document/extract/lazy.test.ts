import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { CHECKOUT } from '../../support/harness.js';

const SCRIPT = `
  import { createRequire } from 'node:module';
  import { parse } from 'weir-crawler';
  const { cache } = createRequire(import.meta.url);
  const loaded = () => ['extractors', 'acorn'].filter((name) => Object.keys(cache).some((file) => file.includes(name)));
  const page = parse('<h1>a</h1><script>a = [b]</script>');
  console.log(JSON.stringify([page.text(), loaded(), page.markdown(), loaded(), page.appData(), loaded()]));`;

it('loads the extractors, and then the JavaScript parser, only when a method needs them', () => {
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', SCRIPT], {
    cwd: CHECKOUT,
    encoding: 'utf8',
  });
  expect(JSON.parse(output)).toEqual(['a', [], '# a', ['extractors'], { a: [null] }, ['extractors', 'acorn']]);
});
