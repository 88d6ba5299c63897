import { isAscii } from 'node:buffer';
import { asBuffer, countReplacements, decodeAs } from './bytes.js';
import { type EncodingChoice, chooseEncoding, contradictionOf } from './choose.js';
import { Document } from './document.js';
import { extendsAscii } from './labels.js';
import { countMojibake } from './repair/fix-text.js';
import type { DecodeOptions, EncodingReport } from './report.js';
import { sampleOf } from './sample.js';
import { screenUtf8 } from './screen.js';

export { checkDecodeOptions } from './choose.js';

const FROM_STRING: EncodingChoice = { name: 'utf-8', source: 'string', doubtful: false };

/** A page's text. The checks on it wait until someone asks, so that a program that only parses pays for none. */
export class Decoded {
  /** The WHATWG name, in lower case. */
  readonly name: string;
  readonly #choice: EncodingChoice;
  readonly #document: Document | null;
  #encoding: EncodingReport | undefined;

  constructor(
    /** Valid UTF-8 without a BOM: the bytes as they came, when they are that already. */
    readonly utf8: Buffer,
    choice: EncodingChoice,
    document: Document | null,
  ) {
    this.name = choice.name;
    this.#choice = choice;
    this.#document = document;
  }

  /** The declared encoding, if the bytes clearly showed it to be wrong. */
  get wrongLabel(): string | undefined {
    return this.#choice.wrongLabel;
  }

  /** That of links' queries. A site that declares UTF-8 expects it, and so do links that are written in it. */
  get urlEncoding(): string {
    return this.wrongLabel === undefined ? this.name : 'utf-8';
  }

  /** Whether the bytes were valid UTF-8, were read so, and show no sign of damage. */
  get isSoundUtf8(): boolean {
    if (this.name !== 'utf-8' || this.#choice.doubtful || this.#document?.isValidUtf8 === false) return false;
    return (this.#document?.screening ?? screenUtf8(this.utf8)) === 'sound';
  }

  get encoding(): EncodingReport {
    return (this.#encoding ??= this.#report());
  }

  #report(): EncodingReport {
    const document = this.#document;
    const { name, source, doubtful } = this.#choice;
    const { bom = null, header = null, meta = null, xml = null } = document ?? {};
    const nonAscii = sampleOf(this.utf8, Infinity).toString();
    return Object.freeze({
      name,
      source,
      declared: Object.freeze({ bom, header, meta, xml }),
      replacements: countReplacements(nonAscii),
      mojibake: countMojibake(nonAscii),
      likely: document === null ? null : (contradictionOf(document, this.#choice)?.name ?? null),
      doubtful,
    });
  }
}

/** `isChecked` says that `isSoundUtf8` will be asked. */
export function toUtf8(bytes: Uint8Array, options: DecodeOptions, isChecked: boolean = false): Decoded {
  const document = new Document(bytes, options.contentType, isChecked);
  const choice = chooseEncoding(document, options);
  const { name, source } = choice;
  const content = document.bom === name || source === 'bytes' ? document.content : document.bytes;
  const needsNoCopy = document.isValidUtf8 && (name === 'utf-8' || (extendsAscii(name) && isAscii(content)));
  return new Decoded(needsNoCopy ? content : Buffer.from(decodeAs(name, content)), choice, document);
}

/** For a page that was given as text. */
export function alreadyDecoded(utf8: Uint8Array): Decoded {
  return new Decoded(asBuffer(utf8), FROM_STRING, null);
}

/** Reads bytes as `parse()` reads a page. */
export function decode(bytes: Uint8Array, contentType?: string | null): { text: string; encoding: EncodingReport } {
  if (!ArrayBuffer.isView(bytes)) throw new TypeError('decode() takes bytes, in a Buffer or a Uint8Array.');
  const { utf8, encoding } = toUtf8(bytes, { contentType });
  return { text: utf8.toString(), encoding };
}
