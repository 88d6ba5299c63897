/** A body as text that a person can read, and that gives back exactly its bytes. */
import { gunzipSync, gzipSync } from 'node:zlib';
import { asBuffer } from '../../document/encoding/bytes.js';
import { codecs } from '../../document/encoding/codecs.js';
import { isSingleByte, isUtf16 } from '../../document/encoding/labels.js';
import { encodeText } from '../../document/encoding/text-file.js';
import type { SavedBody } from './format.js';

/** The bytes that the MIME Sniffing standard takes for binary data. */
const BINARY = /[\0-\x08\x0b\x0e-\x1a\x1c-\x1f]/;
/** A line, or as much of a long one as ends with a tag or a JSON value, so that a change in minified text stays local. */
const PIECE = /[^\n]{0,160}(?:\n|$)|[^\n]{40,160}[>,]|[^\n]{40,160} |[^\n]{1,160}/gu;
const MAX_UNZIPPED_BYTES = 2 ** 28;

function encode(text: string, encoding: string): Buffer {
  if (encoding === 'bytes' || encoding === 'base64')
    return Buffer.from(text, encoding === 'bytes' ? 'latin1' : encoding);
  if (encoding === 'utf-8' || isUtf16(encoding)) return encodeText(text, encoding);
  const { createMultibyteEncoder, createSinglebyteEncoder } = codecs();
  return asBuffer((isSingleByte(encoding) ? createSinglebyteEncoder : createMultibyteEncoder)(encoding)(text));
}

/** In the page's own encoding, unless that would not give the same bytes again. */
function decodeExactly(bytes: Uint8Array, encoding: string): { encoding: string; text: string } {
  try {
    const text = new (codecs().TextDecoder)(encoding, { fatal: true, ignoreBOM: true }).decode(bytes);
    if (encode(text, encoding).equals(bytes)) return { encoding, text };
  } catch {
    // The bytes are not valid in it.
  }
  return { encoding: 'bytes', text: asBuffer(bytes).toString('latin1') };
}

function unzip(bytes: Uint8Array): Buffer | undefined {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return undefined;
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNZIPPED_BYTES });
  } catch {
    return undefined;
  }
}

export function saveBody(bytes: Uint8Array, declared: string): SavedBody {
  const { encoding, text } = decodeExactly(bytes, declared);
  if (BINARY.test(text.slice(0, 1024)))
    return {
      encoding: 'base64',
      text:
        asBuffer(bytes)
          .toString('base64')
          .match(/.{1,100}/g) ?? [],
    };
  return { encoding, text: text.match(PIECE)?.filter((piece) => piece !== '') ?? [] };
}

export function restoreBody({ encoding, text }: SavedBody): Buffer {
  return encode(text.join(''), encoding);
}

/** The text of a body, which for a gzipped one, such as a sitemap, is the text inside. */
export function readBodyText(body: SavedBody): string {
  if (body.encoding !== 'base64') return body.text.join('');
  const bytes = restoreBody(body);
  return (unzip(bytes) ?? bytes).toString('latin1');
}

/** Gives the same body if `edit` changes nothing in its text. */
export function editBody(body: SavedBody, edit: (text: string) => string): SavedBody {
  const text = readBodyText(body);
  const edited = edit(text);
  if (edited === text) return body;
  if (body.encoding !== 'base64') return saveBody(encode(edited, body.encoding), body.encoding);
  const bytes = encode(edited, 'bytes');
  return saveBody(unzip(restoreBody(body)) === undefined ? bytes : gzipSync(bytes), 'bytes');
}
