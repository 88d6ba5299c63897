import { decodeHTMLStrict } from 'entities/decode';
import { TextForm } from '../tree/layout.js';
import { Source } from '../tree/source.js';

const REFERENCE = /&(?:#x([\da-fA-F]+)|#(\d+)|[A-Za-z][A-Za-z\d]*);/g;

/**
 * A reference needs its semicolon, so the bare ampersand of `?a=1&copy=2` stays. Feeds use HTML's names without
 * declaring them, so those are decoded. Any other entity stays as written, whatever a DTD says of it.
 */
function decodeReference(reference: string, hex?: string, decimal?: string): string {
  if (hex === undefined && decimal === undefined) return decodeHTMLStrict(reference);
  const code = hex === undefined ? Number(decimal) : Number.parseInt(hex, 16);
  return code === 0 || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff) ? '\ufffd' : String.fromCodePoint(code);
}

function decodeReferences(text: string): string {
  return text.includes('&') ? text.replaceAll(REFERENCE, decodeReference) : text;
}

/** The same bytes, read by XML's rules for references and for white space in attributes. */
export class XmlSource extends Source {
  constructor(source: Source) {
    super(source.bytes, source.hasLoneSurrogates);
  }

  override text(start: number, end: number, form: TextForm): string {
    const text = super.text(start, end, TextForm.Raw);
    return form === TextForm.Escaped ? decodeReferences(text) : text;
  }

  override attributeValue(start: number, end: number): string {
    return decodeReferences(super.text(start, end, TextForm.Raw).replaceAll(/[\t\n]/g, ' '));
  }
}
