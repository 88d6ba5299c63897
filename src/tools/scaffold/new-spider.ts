/** Makes a spider for another site from a template's spider for the practice shop. */
import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Project } from '../../crawler/executor/project.js';
import { isHttpUrl } from '../../document/request/request.js';
import { UsageError } from '../../util/errors.js';
import { PACKAGE_ROOT } from './own-package.js';
import type { Template } from './template-names.js';
import { writeNewFiles } from './write-files.js';

const MAX_NAME_BYTES = 200;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
/** `localhost:8123` begins with a host, and `mailto:x` with a scheme. */
const SCHEME = /^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i;
/** The lines that take the delay away, with their comment. */
const NO_DELAY = /^ *\/\/.*\n *settings = .*\n/m;

/** As in Scrapy, a bare domain will do. */
export function startUrlOf(written: string): URL {
  const text = written.trim();
  const isLocal = LOOPBACK.test(URL.parse(`http://${text}`)?.hostname ?? '');
  const url = URL.parse(SCHEME.test(text) ? text : `${isLocal ? 'http' : 'https'}://${text}`);
  if (url !== null && isHttpUrl(url) && /^[\w.:[\]-]+$/.test(url.hostname) && /^[^/.\\]/.test(text)) return url;
  throw new UsageError(`"${written}" is not an http or https URL, or a domain.`);
}

/** Invisible characters are escaped too, so that the code shows all that it holds. */
function literalOf(text: string): string {
  const escape = (char: string): string => `\\u{${char.codePointAt(0)?.toString(16)}}`;
  return `'${text.replaceAll(/['\\]/g, '\\$&').replaceAll(/[\p{C}\p{Zl}\p{Zp}]/gu, escape)}'`;
}

function classNameOf(words: readonly string[], template: string): string {
  const parts = words.map((word) => word.replace(/^./u, (first) => first.toUpperCase()));
  // In ASCII, because runtimes and compilers disagree on which other letters a name may hold.
  const name = `${parts.join('').normalize('NFKD').replaceAll(/\W/g, '')}Spider`;
  return /^\d/.test(name) || new RegExp(`\\b${name}\\b`).test(template) ? `My${name}` : name;
}

function adapt(template: string, name: string, className: string, url: URL): string {
  const values: Readonly<Record<string, string>> = {
    'const START_URL =': `${literalOf(url.href)};`,
    '  name =': `${literalOf(name)};`,
    '  allowedDomains =': `[${literalOf(url.hostname.replace(/^www\.(?=.*\.)/, ''))}];`,
  };
  // The user's text goes in last and in one pass, so that none of it is taken for part of the template.
  return (LOOPBACK.test(url.hostname) ? template : template.replace(NO_DELAY, ''))
    .replace('class Shop ', `class ${className} `)
    .replaceAll(
      /^(const START_URL =| {2}name =| {2}allowedDomains =).*/gm,
      (_, start: string) => `${start} ${values[start]}`,
    );
}

/** Gives the path of the new file. */
export async function createSpider(project: Project, name: string, url: URL, template: Template): Promise<string> {
  if (name.trim() === '' || name.startsWith('-') || Buffer.byteLength(name) > MAX_NAME_BYTES)
    throw new UsageError(`A spider's name can't be blank, start with "-" or be longer than ${MAX_NAME_BYTES} bytes.`);
  const namesake = (await project.survey()).spiders.find(({ spider }) => spider.name === name);
  if (namesake !== undefined)
    throw new UsageError(`A spider called "${name}" already exists, in ${relative(process.cwd(), namesake.file)}.`);

  // Git on Windows may have checked the template out with CRLF.
  const source = readFileSync(join(PACKAGE_ROOT, 'templates', template, 'spiders/shop.ts'), 'utf8').replaceAll(
    '\r',
    '',
  );
  const stem = name.match(/[\p{L}\p{M}\p{N}_]+/gu)?.join('-') ?? 'spider';
  const file = relative(process.cwd(), join(project.root, 'spiders', `${stem}.ts`));
  writeNewFiles('', new Map([[file, adapt(source, name, classNameOf(stem.split(/[-_]/), source), url)]]));
  return file;
}
