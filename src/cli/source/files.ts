import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { codeOf, messageOf, UsageError } from '../../util/errors.js';

export const STANDARD_INPUT = '-';

const SCHEME = /^([a-z][a-z\d+.-]+):\/\//i;
const LIKE_A_HOST = /^(?:localhost|[\w-]+(?:\.[\w-]+)+)(?::\d+)?(?:[/?]|$)/;
const LIKE_A_PAGE = /^[^/]*\.(?:[sx]?html?|xml|json|txt)$/i;

function problemWith(source: string, error: unknown): string {
  const code = codeOf(error);
  if (code === 'EISDIR') return `${source} is a folder. Name a file in it.`;
  if (code !== 'ENOENT' && code !== 'ENOTDIR') return `Can't read ${source}: ${messageOf(error)}`;
  const mayBeUrl = LIKE_A_HOST.test(source) && !LIKE_A_PAGE.test(source);
  return `There is no file called ${source}.${mayBeUrl ? ' If it is a URL, start it with https:// or http://.' : ''}`;
}

/** The bytes of a path, a `file:` URL or standard input. */
export async function readSource(source: string): Promise<Buffer> {
  if (source === STANDARD_INPUT) return buffer(process.stdin);
  const scheme = SCHEME.exec(source)?.[1].toLowerCase();
  if (scheme !== undefined && scheme !== 'file')
    throw new UsageError(`weir reads http, https and file URLs, and not ${source}.`);
  try {
    return await readFile(scheme === undefined ? source : fileURLToPath(source));
  } catch (error) {
    throw new UsageError(problemWith(source, error));
  }
}
