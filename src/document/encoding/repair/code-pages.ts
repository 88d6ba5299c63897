/** The single-byte encodings that UTF-8 gets misread as. */
import { decodeAs } from '../bytes.js';

export interface CodePage {
  readonly name: string;
  /** How much more evidence it needs than windows-1252, being a rarer mistake. */
  readonly handicap: number;
  /** By UTF-16 code unit, the byte that the character came from, or 0. */
  readonly bytes: Uint8Array;
  /** Finds where a sequence may start: a lead byte's character, and then a continuation byte's or a trace of one. */
  readonly start: RegExp;
}

const DOS_LETTERS = 'ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ';

/** The upper halves of the DOS code pages, which the Encoding Standard lacks. */
const DOS_PAGES: Readonly<Record<string, string>> = {
  ibm437: `${DOS_LETTERS}¢£¥₧ƒáíóúñÑªº¿⌐¬½¼¡«»░▒▓│┤╡╢╖╕╣║╗╝╜╛┐└┴┬├─┼╞╟╚╔╩╦╠═╬╧╨╤╥╙╘╒╓╫╪┘┌█▄▌▐▀αßΓπΣσµτΦΘΩδ∞φε∩≡±≥≤⌠⌡÷≈°∙·√ⁿ²■\xa0`,
  ibm850: `${DOS_LETTERS}ø£Ø×ƒáíóúñÑªº¿®¬½¼¡«»░▒▓│┤ÁÂÀ©╣║╗╝¢¥┐└┴┬├─┼ãÃ╚╔╩╦╠═╬¤ðÐÊËÈıÍÎÏ┘┌█▄¦Ì▀ÓßÔÒõÕµþÞÚÛÙýÝ¯´\xad±‗¾¶§÷¸°¨·¹³²■\xa0`,
};

const HANDICAPS: Readonly<Record<string, number>> = {
  'windows-1252': 0,
  'windows-1251': 0.25,
  macintosh: 0.25,
  'windows-1250': 0.5,
  'iso-8859-2': 0.6,
  'windows-1254': 0.5,
  'windows-1257': 0.75,
  'windows-1253': 0.75,
  'windows-1256': 0.75,
  ibm437: 0.75,
  ibm850: 1,
  'iso-8859-15': 1.5,
  ibm866: 1.5,
  'koi8-r': 1.5,
};

const UPPER_HALF = Uint8Array.from({ length: 0x80 }, (_, index) => 0x80 + index);

/** The highest in any of them is the ligature fl of macintosh. */
const LAST_CHARACTER = 0xfb02;
/** The sequences of windows-1252 that can be told even with a byte lost. */
const DAMAGED_WESTERN = /[ÃÂ] |â€/;

export function isLeadByte(byte: number): boolean {
  return byte >= 0xc2 && byte <= 0xf4;
}

export function isContinuationByte(byte: number): boolean {
  return byte >= 0x80 && byte <= 0xbf;
}

function codePageOf(name: string, handicap: number): CodePage {
  const chars = DOS_PAGES[name] ?? decodeAs(name, UPPER_HALF);
  const bytes = new Uint8Array(0x10000);
  // Where Windows has punctuation, the ISO encodings that it extends have control characters.
  if (/^windows-125[2347]$/.test(name)) bytes.set(UPPER_HALF.subarray(0, 0x20), 0x80);
  for (let index = 0; index < chars.length; index++) bytes[chars.charCodeAt(index)] = 0x80 + index;
  bytes[0xfffd] = 0;
  const leads = chars.slice(0xc2 - 0x80, 0xf5 - 0x80).replaceAll('\ufffd', '');
  return { name, handicap, bytes, start: new RegExp(`[${leads}][${chars.slice(0, 0x40)}\\x80-\\x9f ?\\ufffd]`, 'g') };
}

let pages: readonly CodePage[] | undefined;

/** The commonest mistake comes first. */
export function codePages(): readonly CodePage[] {
  return (pages ??= Object.entries(HANDICAPS).map(([name, handicap]) => codePageOf(name, handicap)));
}

/** By UTF-16 code unit, a bit for each code page in which it stands for such a byte. */
interface Roles {
  readonly leadsTwo: Uint16Array;
  readonly leadsMore: Uint16Array;
  readonly continues: Uint16Array;
}

let roles: Roles | undefined;

function findRoles(): Roles {
  const [leadsTwo, leadsMore, continues] = [0, 1, 2].map(() => new Uint16Array(0x10000));
  for (const [index, { bytes }] of codePages().entries()) {
    for (let code = 0x80; code <= LAST_CHARACTER; code++) {
      const byte = bytes[code];
      if (isContinuationByte(byte)) continues[code] |= 1 << index;
      else if (isLeadByte(byte)) (byte < 0xe0 ? leadsTwo : leadsMore)[code] |= 1 << index;
    }
  }
  return { leadsTwo, leadsMore, continues };
}

/** The code pages in which some of a text spells UTF-8. For sound text this one pass usually finds none. */
export function suspectedCodePages(text: string): readonly CodePage[] {
  const { leadsTwo, leadsMore, continues } = (roles ??= findRoles());
  let suspected = DAMAGED_WESTERN.test(text) ? 1 : 0;
  let open = 0;
  for (let at = 0, previous = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    suspected |= (leadsTwo[previous] | open) & continues[code];
    open = leadsMore[previous] & continues[code];
    previous = code;
  }
  return suspected === 0 ? [] : codePages().filter((_, index) => (suspected & (1 << index)) !== 0);
}
