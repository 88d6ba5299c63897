import { encodingOfLabel } from './labels.js';

const PRESCAN_BYTES = 1024;
const ATTRIBUTE = /([^\s/>][^\s/>=]*)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?/g;
const MARKUP =
  /<!(?=--)[^]*?(?:-->|$)|<(\/?[a-z][^\s/>]*)((?:[^>=]|=\s*(?:"[^"]*"|'[^']*')|=(?!\s*["']))*)>|<[!/?][^>]*/gi;

function labelIn(attributeText: string): string | undefined {
  const attributes = new Map<string, string>();
  for (const [, name, ...value] of attributeText.toLowerCase().matchAll(ATTRIBUTE)) {
    if (!attributes.has(name)) attributes.set(name, value.join(''));
  }
  const pragma = attributes.get('http-equiv') === 'content-type' ? attributes.get('content') : undefined;
  return (
    attributes.get('charset') ??
    /charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;]+))/
      .exec(pragma ?? '')
      ?.slice(1)
      .join('')
  );
}

/** HTML: "prescan a byte stream to determine its encoding". */
export function prescan(bytes: Uint8Array): string | null {
  const head = Buffer.from(bytes.subarray(0, PRESCAN_BYTES)).toString('latin1');
  for (const [, tag, attributeText] of head.matchAll(MARKUP)) {
    const encoding = tag?.toLowerCase() === 'meta' ? encodingOfLabel(labelIn(attributeText)) : null;
    if (encoding === 'x-user-defined') return 'windows-1252';
    if (encoding !== null) return encoding.startsWith('utf-16') ? 'utf-8' : encoding;
  }
  return null;
}
