/** Tells the names that hold credentials: of headers, of query parameters and of `-a` values. */

const SECRET_WORDS = [
  /passw|passphrase|passcode|(?<!com|by|sur|over|under)pass\b|pwd|\b(?:pw|otp|totp|sig|hmac)\b|^(?:pin|key)$/,
  /secret(?!ar)|credential|cookie|session|sess-?id|auth(?!or(?!i[sz]))|bearer|jwt|csrf|xsrf|signature/,
  // A token that names the next page of a list is no credential.
  /(?<!(?:page|next|continuation|pagination|cursor)-?)token(?!i[sz]|-?(?:id|type)\b)/,
  /(?:api|app|application|access|account|client|consumer|dev|developer|licen[cs]e|master|private|service|signing|subscription|user)-?key(?!word)/,
  /^x-(?!idempotency).*\b(?:key|access)\b/,
];
const SECRET_NAME = new RegExp(SECRET_WORDS.map(({ source }) => source).join('|'));
/** These say how to answer, and nothing of who is asking. */
const HARMLESS_HEADER =
  /^(?:accept(?:-.*)?|user-agent|content-type|cache-control|pragma|range|dnt|sec-.*|x-requested-with)$/;
/** A long run of letters and digits, perhaps after a scheme. */
const OPAQUE_VALUE = /^(?:bearer|basic) |^(?:\w+ )?(?=\D*\d)[\w.~+/=-]{16,}$/i;

/** Takes any spelling: `apiKey`, `api_key`, `X-API-Key`, `user[password]`. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name.replaceAll(/(?<=[a-z])(?=[A-Z\d])|[^a-zA-Z\d]+/g, '-').toLowerCase());
}

/** Any other header that a spider adds may be a credential, whatever its name. `name` is in lower case. */
export function isHarmlessHeader(name: string): boolean {
  return HARMLESS_HEADER.test(name);
}

/** Whether a request's header is a credential by its name, or by the look of its value. `name` is in lower case. */
export function isCredentialHeader(name: string, value: string): boolean {
  return !isHarmlessHeader(name) && (isSecretName(name) || OPAQUE_VALUE.test(value));
}

/** For a response, some of whose headers speak of credentials and hold none. `name` is in lower case. */
export function isSecretResponseHeader(name: string): boolean {
  return isSecretName(name) && !/^(?:www|proxy)-authenticate$|^access-control-/.test(name);
}
