import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { scratchFolder, serve, weir, writeFiles } from '../../support/harness.js';

/** A project whose spider has crawled a site, which is then gone. `site` gives a body, or `{ body, status, headers }`. */
export async function crawledProject(members, site, { base = 'Spider', name = 'test', args = [], env = {} } = {}) {
  const { origin, stop } = await serve((request, response) => {
    const answer = site(new URL(request.url, 'http://site'), request) ?? { status: 404 };
    const { body = '', status = 200, headers = {} } = typeof answer === 'string' ? { body: answer } : answer;
    response.writeHead(status, { 'content-type': 'text/html', ...headers }).end(body);
  });
  let source = `import { ${base}, Request } from 'weir-crawler';
const SITE = '${origin}';
export default class Test extends ${base} {
  name = ${JSON.stringify(name)};
  settings = { delayMs: 0, proxy: 'off', retries: 0 };
  checks = false;
${members}
}`;
  const folder = scratchFolder({ 'spiders/test.ts': source });
  const crawl = await weir(folder, ['crawl', name, ...args], env);
  expect(crawl.stderr).toMatch(/^Crawled /m);
  stop();
  const readFiles = () => {
    const entries = readdirSync(join(folder, 'test'), { recursive: true, withFileTypes: true });
    const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    return Object.fromEntries(paths.map((path) => [path.slice(folder.length + 1), readFileSync(path, 'utf8')]));
  };
  const run = (more = [], variables = {}) => weir(folder, ['snapshot', name, ...more], variables);
  return {
    folder,
    origin,
    readFiles,
    run,
    check: (variables = {}) => run(['--check'], variables),
    /** Takes the snapshots, sees that they pass, and gives them. */
    async take(more = []) {
      expect(await run(more, env)).toMatchObject({ status: 0 });
      expect(await run(['--check'])).toMatchObject({ status: 0, stdout: expect.stringContaining('agrees') });
      return Object.entries(readFiles()).flatMap(([path, text]) =>
        path.endsWith('.snapshot.json') ? JSON.parse(text) : [],
      );
    },
    edit(from, to) {
      expect(source).toContain(from);
      writeFiles(folder, { 'spiders/test.ts': (source = source.replace(from, to)) });
    },
  };
}

export function listPaths(snapshots) {
  return snapshots.map(({ request }) => new URL(request.url).pathname).toSorted();
}

export function writeLinks(paths) {
  return paths.map((path) => `<a href="${path}">link</a>`).join('\n');
}

export function listProducts(size) {
  return Array.from({ length: size }, (_, index) => `/p/${index + 100}`);
}
