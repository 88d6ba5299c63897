/** JSON that a caller asks for by name, so that failing to read it is an error. */
import { messageOf, WeirError } from '../../../util/errors.js';
import { parseJson } from '../../../util/json.js';
import { Name } from '../../tree/known-names.js';
import { describe } from '../arguments.js';
import type { Content } from '../content.js';
import type { ElementSearch } from '../scan.js';
import { parseLooseJson } from './loose-json.js';

const NEXT_DATA: ElementSearch<true> = {
  name: Name.Script,
  read: (attribute) => attribute('id') === '__NEXT_DATA__' || null,
};

function parseOrExplain(text: string, subject: string): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    if (text.trim() === '') throw new WeirError(`${subject} is not JSON: it is empty.`);
    const problem = messageOf(error).replaceAll(/\p{Cc}/gu, ' ');
    throw new WeirError(`${subject} is not JSON: ${problem}. It begins ${describe(text.slice(0, 60))}.`);
  }
}

export function readJsonBody(source: string, url: string, status: number, type: string = 'no Content-Type'): unknown {
  return parseOrExplain(source, `The body of ${url} (status ${status}, ${type})`);
}

export function readNextData(content: Content): unknown {
  const script = content.search(NEXT_DATA).at(0);
  if (script === undefined) return null;
  const values = parseLooseJson(script.text);
  return values?.length === 1 ? values[0] : parseOrExplain(script.text, `The __NEXT_DATA__ of ${content.url}`);
}
