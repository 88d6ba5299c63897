/** Text on its way to a server, in a page's encoding. A character that the encoding lacks is sent as `&#233;`. */
import { codecs } from '../encoding/codecs.js';

/** URL: the "application/x-www-form-urlencoded percent-encode set". */
const ESCAPED_IN_FORMS = ' !"#$%&\'()+,/:;<=>?@[\\]^`{|}~';

/** Encoding: "get an output encoding". */
export function outputEncoding(name: string): string {
  return name === 'replacement' || name.startsWith('utf-16') ? 'utf-8' : name;
}

export function percentEncode(encoding: string, text: string, escaped: string): string {
  return codecs().percentEncodeAfterEncoding(outputEncoding(encoding), text, escaped);
}

export function formEncode(encoding: string, text: string): string {
  return codecs().percentEncodeAfterEncoding(outputEncoding(encoding), text, ESCAPED_IN_FORMS, true);
}

export function encodeToBytes(encoding: string, text: string): Buffer {
  if (outputEncoding(encoding) === 'utf-8') return Buffer.from(text);
  const bytes = percentEncode(encoding, text, '%').replaceAll(/%(..)/g, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return Buffer.from(bytes, 'latin1');
}
