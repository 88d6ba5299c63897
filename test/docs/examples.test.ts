/** Type-checks each `ts` block of the manual against the published declarations, under a new project's options. */
import { spawnSync } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { CrawlSpider, SitemapSpider, Spider } from '../../src/index.js';
import { CHECKOUT, scratchFolder } from '../support/harness.js';
import { EXPORTED, PAGES, read } from './manual.js';

const BLOCK = /^ *```(?:ts|typescript)\n([^]*?)^ *```/gm;
const IMPORT = /^import [^;]*;.*$/gm;
const MEMBER = /^(?:(?:override|async) )*(?:\*\w|\w+\??(?: =|:) |\w+\((?!.*=>).*\).*\{$)/;

/** What a fragment may use without saying where it comes from. */
const ASSUMED = `
declare const page: import('weir-crawler').Page;
declare const password: string;
declare function token(): Promise<string>;
`;

/** A fragment is some members of a spider, or the inside of a callback. */
function inSpider(code: string) {
  const Base = /\bsitemap[A-Z]|modifiedSince/.test(code)
    ? SitemapSpider
    : /^rules\b/m.test(code)
      ? CrawlSpider
      : Spider;
  const named = new Set(code.match(/(?<=\bthis\.)\w+\b(?![.(])/g));
  const isDefined = (name) => name in new Base() || new RegExp(`^(?:async )?\\*?${name}\\b`, 'm').test(code);
  const callbacks = [...named]
    .filter((name) => !isDefined(name))
    .map((name) => `*${name}(_: Page, _data?: unknown) {}`);
  const isMembers = MEMBER.test(
    code
      .replaceAll(/^\s*\/\/.*/gm, '')
      .trim()
      .split('\n', 1)[0],
  );
  const members = isMembers ? code : `async *example() { ${code}\n}`;
  return `abstract class Example extends ${Base.name} { ${members}\n${callbacks.join('\n')} }`;
}

/** The code stays on its lines, so that an error's line is the page's. */
function moduleOf(block: string, line: number) {
  const imports = (block.match(IMPORT) ?? []).join('\n');
  const code = block.replaceAll(IMPORT, (statement) => statement.replaceAll(/.+/g, ''));
  const isWhole = /^(?:export|class) /m.test(code);
  const isBound = (name) =>
    new RegExp(`\\b${name}\\b`).test(imports) || new RegExp(`^(?:class|interface) ${name}\\b`, 'm').test(code);
  // A whole file that imports from weir must import all that it uses.
  const implied = isWhole && imports.includes('weir-crawler') ? [] : EXPORTED.filter((name) => !isBound(name));
  const body = isWhole ? code : inSpider(code);
  return `${'\n'.repeat(line)}${body}\n${imports}\nimport { ${implied.join(', ')} } from 'weir-crawler';\n`;
}

function examplesOf(name: string, text: string) {
  return Array.from(text.matchAll(BLOCK), ({ 1: block, index }) => {
    const line = text.slice(0, index).split('\n').length;
    return [`examples/${name.replaceAll('/', '-')}-${line}.ts`, moduleOf(block, line)];
  });
}

function typeErrorsIn(files) {
  const compilerOptions = {
    paths: { 'weir-crawler': [join(CHECKOUT, 'dist/index.d.ts')] },
    noUncheckedIndexedAccess: false,
  };
  const folder = scratchFolder({
    ...files,
    'assumed.d.ts': ASSUMED,
    // The examples that test or run a spider import a new project's.
    'spiders/shop.ts': readFileSync(join(CHECKOUT, 'templates/basic/spiders/shop.ts')),
    'examples/spiders/shop.ts': "export { default } from '../../spiders/shop.ts';",
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ extends: join(CHECKOUT, 'templates/tsconfig.json'), compilerOptions }),
  });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  const { stdout } = spawnSync(join(CHECKOUT, 'node_modules/.bin/tsc'), ['--pretty', 'false'], {
    cwd: folder,
    encoding: 'utf8',
  });
  return stdout.split('\n').filter((line) => /^\S/.test(line));
}

it('compiles every example, and would notice a wrong one', () => {
  const examples = PAGES.flatMap((name) => examplesOf(name, read(name)));
  const wrong = examplesOf('wrong', '```ts\nyield page.folow("/");\n```\n```ts\nstartUrls = 1;\n```');
  const errors = typeErrorsIn(Object.fromEntries([...examples, ...wrong]));

  expect(errors.filter((line) => !line.startsWith('examples/wrong'))).toEqual([]);
  expect(errors).toEqual([
    expect.stringMatching(/wrong-1.ts\(2,.*folow/),
    expect.stringMatching(/wrong-4.ts\(5,.*startUrls/),
  ]);
  expect(examples.length).toBeGreaterThan(10);
});

it("checks a request's data against its callbacks, and leaves Request a plain type", () => {
  const source = `
    import { type Callback, type Failure, type Page, Request, type RequestOptions, Spider } from 'weir-crawler';
    declare const url: string;
    export class Shop extends Spider {
      name = 'shop';
      *product(page: Page, { id }: { id: number }) {
        yield new Request(page.url, { callback: this.product, data: { id: id + 1 } });
      }
      *optional(_: Page, _data?: { id: number }) {}
      *plain(_: Page) {}
      *failed(_: Failure, _data: { tries: number }) {}
      *right(page: Page): Iterable<Request> {
        const options: RequestOptions = { callback: this.product, data: { id: 1 } };
        const request: Request = new Request(url, { callback: this.product, data: { id: 1 } });
        yield* [request, new Request(url), new Request(url, options), new Request(url, { ...options, priority: 1 })];
        yield new Request(url, { callback: request.callback, onError: request.onError, data: request.data });
        yield new Request(url, { callback: this.optional });
        yield new Request(url, { callback: this.plain, data: 'for the spider' });
        yield new Request(url, { callback: url === '' ? this.plain : this.product, data: { id: 1 } });
        yield new Request(url, { callback: this.product, onError: this.failed, data: { id: 1, tries: 0 } });
        yield request.with(options).with({ callback: this.product }).with({ data: 1 }).with({ onError: this.failed });
        let next = new Request(url, { callback: this.product, data: { id: 1 } });
        next = page.follow('/');
        yield next;
      }
      to<Data>(callback: Callback<Data>, data: Data): Request {
        return new Request(url, { callback, data });
      }
      *wrong() {
        // @ts-expect-error
        yield new Request(url, { callback: this.product, data: { id: '1' } });
        // @ts-expect-error
        yield new Request(url, { callback: this.product });
        // @ts-expect-error
        yield new Request(url, { callback: this.optional, data: { di: 1 } });
        // @ts-expect-error
        yield new Request(url, { callback: this.product, onError: this.failed, data: { id: 1 } });
        // @ts-expect-error
        yield new Request(url).with({ callback: this.product, data: {} });
        // @ts-expect-error
        yield new Request(url, { calback: this.plain });
      }
    }`;
  expect(typeErrorsIn({ 'requests.ts': source })).toEqual([]);
});
