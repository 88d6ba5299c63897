import { hash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { project } from '../../support/crawling.js';

export const file =
  (body, headers = {}) =>
  (response) =>
    void response.writeHead(200, { 'content-type': 'application/octet-stream', ...headers }).end(body);

export const pictures = (...sources) => sources.map((src) => `<img src="${src}">`).join('');

export function kept(url, body, extension) {
  const sha256 = hash('sha256', body);
  return { url, path: `files/${sha256}.${extension}`, sha256, bytes: Buffer.byteLength(body) };
}

export const failed = (url, error) => ({ url, path: null, sha256: null, bytes: null, error });

export const listFiles = (root) => (existsSync(join(root, 'files')) ? readdirSync(join(root, 'files')) : []);

/** By default it yields an item for each picture, and follows each link. */
export function gallery(origin, members = {}, settings = {}) {
  function* parse(page) {
    for (const src of page.getAll('img::attr(src)')) yield { file: page.download(src) };
    yield* page.followAll(page.css('a'));
  }
  const made = project({ startUrls: [`${origin}/`], parse, ...members }, settings);
  const root = dirname(made.dataDir);
  return { ...made, root, files: () => listFiles(root), read: ({ path }) => readFileSync(join(root, path)) };
}

export const filesOf = ({ items }) => items.map((item) => item.file);
