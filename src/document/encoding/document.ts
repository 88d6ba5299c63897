import { isUtf8 } from 'node:buffer';
import { asBuffer } from './bytes.js';
import { parseContentType } from './content-type.js';
import { encodingOfLabel } from './labels.js';
import { findMetaEncoding, findXmlEncoding } from './prescan.js';
import type { Declarations } from './report.js';
import { type Screening, screenUtf8 } from './screen.js';

const JSON_TYPE = /[/+](?:x-)?(?:nd)?jsonl?$/;
const XML_TYPE = /[/+]xml$/;
/** A `<meta>` in these is content, as in a feed that quotes a page. */
const TYPES_WITHOUT_META = /^text\/(?:plain|css|csv)$|script$|^(?!application\/xhtml).*[/+]xml$/;

export function bomOf(bytes: Uint8Array): string | null {
  if (bytes[0] < 0xef) return null;
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return 'utf-8';
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : null;
}

/** Bytes, and what they and their header say of their encoding. Whatever needs a scan is found when it is asked for. */
export class Document implements Declarations {
  readonly bytes: Buffer;
  readonly isValidUtf8: boolean;
  /** Known at once for a page that is to be checked, since it then comes nearly free with validating. */
  readonly screening: Screening | undefined;
  readonly bom: string | null;
  readonly header: string | null;
  readonly #essence: string;
  #meta: string | null | undefined;

  constructor(bytes: Uint8Array, contentType: string | null | undefined, isChecked: boolean = false) {
    const { essence, charset } = parseContentType(contentType);
    this.bytes = asBuffer(bytes);
    this.bom = bomOf(bytes);
    this.screening = isChecked ? screenUtf8(this.bom === 'utf-8' ? this.content : this.bytes) : undefined;
    this.isValidUtf8 = isChecked ? this.screening !== 'invalid' : isUtf8(bytes);
    this.header = encodingOfLabel(charset);
    this.#essence = essence;
  }

  get isJson(): boolean {
    return !this.#isHtml && JSON_TYPE.test(this.#essence);
  }

  get isXml(): boolean {
    return !this.#isHtml && XML_TYPE.test(this.#essence);
  }

  get meta(): string | null {
    if (this.#meta !== undefined) return this.#meta;
    const hasMeta = this.#isHtml || !(this.isJson || TYPES_WITHOUT_META.test(this.#essence));
    return (this.#meta = hasMeta ? findMetaEncoding(this.bytes) : null);
  }

  get xml(): string | null {
    return findXmlEncoding(this.content);
  }

  /** The bytes after any BOM. */
  get content(): Buffer {
    return this.bom === null ? this.bytes : this.bytes.subarray(this.bom === 'utf-8' ? 3 : 2);
  }

  get #isHtml(): boolean {
    return this.#essence === 'text/html' || this.#essence === '';
  }
}
