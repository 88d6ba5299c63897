import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { parseTarGzip } from 'nanotar';
import { describe, expect, it } from 'vitest';
import { createSpider, startUrlOf } from '../../../src/tools/scaffold/new-spider.js';
import { filesUnder, ownTarball } from '../../../src/tools/scaffold/own-package.js';
import { TEMPLATES } from '../../../src/tools/scaffold/template-names.js';
import { CHECKOUT, scratchFolder, serve, spiderSource, weir } from '../../support/harness.js';

describe('weir new', () => {
  it('makes a project in a folder of any name, beside the files that are there', async () => {
    const name = `Bücher "2" $HOME's`;
    const folder = scratchFolder({ [`${name}/notes.txt`]: 'mine' });
    const result = await weir(folder, ['startproject', name, '--template', 'monitor']);
    expect(result).toMatchObject({ status: 0, stdout: '' });
    expect(result.stderr).toContain(`cd 'Bücher "2" $HOME'\\''s'\n`);
    expect(result.stderr).toContain("npx weir crawl shop --changes 'changes/{date}-{run}.jsonl'\n");
    const read = (file) => readFileSync(join(folder, name, file), 'utf8');
    const { name: packageName, dependencies } = JSON.parse(read('package.json'));
    expect(packageName).toMatch(/^[a-z\d-]+$/);
    expect(dependencies).toEqual({ 'weir-crawler': expect.stringMatching(/^file:vendor\//) });
    expect(read('.gitignore')).toContain('.weir/');
    expect(read('notes.txt')).toBe('mine');
  });

  it('writes nothing if one file is in the way', async () => {
    const folder = scratchFolder({ 'spiders/shop.ts': 'mine' });
    symlinkSync('nowhere', join(folder, 'README.md'));
    const result = await weir(folder, ['new', '.']);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining('README.md, spiders/shop.ts') });
    expect(readdirSync(folder).toSorted()).toEqual(['README.md', 'spiders']);
    expect(readFileSync(join(folder, 'spiders/shop.ts'), 'utf8')).toBe('mine');
  });

  it('takes back what it wrote if a file stands where a folder must', async () => {
    const folder = scratchFolder({ vendor: 'mine' });
    expect(await weir(folder, ['new', '.'])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('in the way'),
    });
    expect(readdirSync(folder)).toEqual(['vendor']);
  });

  it('lists the templates when it is given another', async () => {
    const folder = scratchFolder();
    const result = await weir(folder, ['new', 'x', '-t', '../src']);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(TEMPLATES.join(', ')) });
    expect(readdirSync(folder)).toEqual([]);
  });

  it("packs every published file under its whole name, though tar's names are short", async () => {
    const published = ['dist', 'templates', 'docs'].flatMap((path) => filesUnder(CHECKOUT, path));
    const packed = (await parseTarGzip(ownTarball())).map(({ name }) => name);
    expect(packed).toEqual(expect.arrayContaining(published.map((file) => `package/${file}`)));
    expect(packed).toContain('package/dist/kernel.wasm');
  });
});

describe('weir generate', () => {
  const emptyProject = (root) => ({ root, survey: async () => ({ spiders: [] }) });

  it('keeps odd names as text, in files inside spiders/', async () => {
    // prettier-ignore
    const names = [
      "it's", 'a"b`c', '${process.exit(9)}', "x';process.exit(9);'", 'back\\slash\\', '$& $1', '../../up', '2024', 'x.test',
      '書店', '*/', 'class Shop ', 'const START_URL = 1', 'default', 'line\u2028break',
    ];
    const folder = scratchFolder();
    for (const name of names) await createSpider(emptyProject(folder), name, startUrlOf('127.0.0.1'), 'basic');
    expect(readdirSync(folder)).toEqual(['spiders']);
    expect(readdirSync(join(folder, 'spiders'))).toHaveLength(names.length);
    expect(await weir(folder, ['list'])).toEqual({ status: 0, stderr: '', stdout: `${names.toSorted().join('\n')}\n` });
  });

  it('starts at the very URL that it was given, from a subfolder', async () => {
    const asked = [];
    const { origin } = await serve((request, response) => response.end(void asked.push(request.url)));
    const url = `${origin}/it's/$&/a b?q=\${x}\\\`"'`;
    const folder = scratchFolder({ 'weir.config.ts': 'export default { robots: false };', 'notes/x': '' });
    expect(await weir(join(folder, 'notes'), ['genspider', '007', url])).toMatchObject({ status: 0 });
    expect(existsSync(join(folder, 'spiders/007.ts'))).toBe(true);
    expect(await weir(folder, ['crawl', '007'])).toMatchObject({ status: 0 });
    expect(asked).toEqual([new URL(url).href.slice(origin.length)]);
  });

  it.each(TEMPLATES)("keeps the delay for someone else's site, from the %s template", async (template) => {
    const file = await createSpider(emptyProject(scratchFolder()), 'books', startUrlOf('www.example.com'), template);
    const source = readFileSync(file, 'utf8');
    expect(source).toContain("const START_URL = 'https://www.example.com/';");
    expect(source).toContain("allowedDomains = ['example.com'];");
    expect(source).not.toMatch(/delayMs|own machine|127\.0\.0\.1/);
  });

  it('reads a bare host, and refuses what is no web address', () => {
    expect(startUrlOf('localhost:9000/a').href).toBe('http://localhost:9000/a');
    expect(startUrlOf('bücher.example:8443').href).toBe('https://xn--bcher-kva.example:8443/');
    for (const written of ['', 'ftp://example.com', 'mailto:a@example.com', 'not a url', './page.html', 'http://a"b'])
      expect(() => startUrlOf(written), written).toThrow('is not an http or https URL');
  });

  it.each([
    ['books', 'A spider called "books" already exists, in spiders/other.ts'],
    ['broken', 'spiders/broken.ts already exists'],
    [' ', "can't be blank"],
  ])('refuses the name %j, and changes nothing', async (name, sentence) => {
    const folder = scratchFolder({ 'spiders/other.ts': spiderSource('', 'books'), 'spiders/broken.ts': 'class {' });
    const result = await weir(folder, ['generate', name, 'example.com']);
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(sentence) });
    expect(readdirSync(join(folder, 'spiders'))).toHaveLength(2);
    expect(readFileSync(join(folder, 'spiders/broken.ts'), 'utf8')).toBe('class {');
  });
});
