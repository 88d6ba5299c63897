import { decodeHTMLStrict } from 'entities/decode';
import { Name } from '../../tree/known-names.js';
import { isRecord } from '../arguments.js';
import type { Content } from '../content.js';
import type { ElementSearch } from '../scan.js';
import { parseLooseJson } from './loose-json.js';

export type JsonLdObject = Record<string, unknown>;

const JSON_LD_TYPE = /^\s*application\/ld\+json\s*(?:;|$)/i;

export const JSON_LD_BLOCKS: ElementSearch<true> = {
  name: Name.Script,
  read: (attribute) => JSON_LD_TYPE.test(attribute('type') ?? '') || null,
};

/** A template engine escaped the whole block. If it has plain quotes too, the references are part of its strings. */
function isEscaped(text: string): boolean {
  return !text.includes('"') && /&(?:quot|#0*34|#x0*22);/i.test(text);
}

export function readJsonLd(content: Content): { objects: JsonLdObject[]; broken: number } {
  const blocks = content
    .search(JSON_LD_BLOCKS)
    .map(({ text }) => parseLooseJson(isEscaped(text) ? decodeHTMLStrict(text) : text));
  return {
    // One level for the blocks, one for a block's values, and up to two for arrays and arrays of them.
    objects: blocks.flat(3).filter(isRecord),
    broken: blocks.filter((values) => values === null).length,
  };
}
