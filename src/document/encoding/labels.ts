import { UsageError } from '../../util/errors.js';
import { codecs } from './codecs.js';

/** What other platforms call these encodings, without separators. */
const ALIASES: Readonly<Record<string, RegExp>> = {
  'utf-8': /^(?:utf8(?:sig|bom|n|mb[34])|cp65001)$/,
  'utf-16le': /^utf16(?:le)?$/,
  'utf-16be': /^utf16be$/,
  shift_jis: /^(?:x?s(?:hift)?jis(?:win)?|windows31j|cp932)$/,
  'euc-jp': /^(?:x?eucjp(?:ms|win)?|ujis|cp51932)$/,
  'iso-2022-jp': /^(?:iso2022jp|cp5022[01])$/,
  'euc-kr': /^(?:x?euckr|uhc|ksc56011987|cp949)$/,
  gbk: /^(?:euccn|gb231280|cp936)$/,
  big5: /^(?:big5hkscs|cp950)$/,
  'koi8-r': /^koi8r$/,
  'koi8-u': /^koi8r?u$/,
  'windows-874': /^(?:tis620|cp874)$/,
  'windows-1252': /^(?:usascii|isolatin1)$/,
  'iso-8859-15': /^latin9$/,
  macintosh: /^macroman$/,
  'x-mac-cyrillic': /^maccyrillic$/,
};

function encodingOfMisspelling(label: string): string | null {
  const plain = label
    .toLowerCase()
    .replaceAll(/[-_\t\n\f\r ]/g, '')
    .replace(/^x?(?:windows|win|ms|cp)(?=\d{3})/, 'cp')
    .replace(/^8859/, 'iso8859');
  return codecs().normalizeEncoding(plain) ?? Object.keys(ALIASES).find((name) => ALIASES[name].test(plain)) ?? null;
}

/** The WHATWG name, in lower case, of the encoding that `label` stands for. */
export function encodingOfLabel(label: string | null | undefined): string | null {
  if (label === null || label === undefined) return null;
  if (label === 'utf-8' || label === 'UTF-8') return 'utf-8';
  return codecs().normalizeEncoding(label) ?? encodingOfMisspelling(label);
}

/** For a label that the user gave, where an unknown one is a mistake. */
export function encodingOfOption(option: string, label: string | null | undefined): string | null {
  if (label === undefined || label === null) return null;
  const name = typeof label === 'string' ? encodingOfLabel(label) : null;
  if (name === null || name === 'replacement')
    throw new UsageError(
      `${option} must be an encoding such as shift_jis or windows-1252, not ${JSON.stringify(label)}.`,
    );
  return name;
}

export function isUtf16(name: string | null): boolean {
  return name === 'utf-16le' || name === 'utf-16be';
}

export const MULTI_BYTE = ['shift_jis', 'euc-jp', 'euc-kr', 'gbk', 'big5'] as const;

export function isMultiByte(name: string): boolean {
  return name === 'gb18030' || MULTI_BYTE.some((known) => known === name);
}

/** Whether text that is all ASCII has the same bytes in this encoding. */
export function extendsAscii(name: string): boolean {
  return !isUtf16(name) && name !== 'iso-2022-jp' && name !== 'replacement';
}

export function isSingleByte(name: string): boolean {
  return name !== 'utf-8' && extendsAscii(name) && !isMultiByte(name);
}
