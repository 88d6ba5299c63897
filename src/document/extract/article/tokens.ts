/** Words as small integers, so that looking one up builds no string. */

/** A word's hash. It fits V8's small integers. */
export type Token = number;

export const EMPTY_TOKEN: Token = 0x1505;

/** Words in class names are cut to this length, so that `comments` and `commentlist` are both `comment`. */
export const NAME_LETTERS = 7;

export function extendToken(token: Token, code: number): Token {
  return Math.imul(token ^ code, 0x01000193) & 0x3fffffff;
}

export function toToken(word: string): Token {
  let token = EMPTY_TOKEN;
  for (let at = 0; at < word.length; at++) token = extendToken(token, word.charCodeAt(at));
  return token;
}

/** Adds the words of a class or an id, once each: `postBody main-2` has `post`, `body` and `main`. */
export function addNameTokens(name: string, tokens: Token[]): void {
  let token = EMPTY_TOKEN;
  let letters = 0;
  let afterLower = false;
  for (let at = 0; at <= name.length && tokens.length < 32; at++) {
    const code = at < name.length ? name.charCodeAt(at) : 0;
    const isLower = code >= 0x61 && code <= 0x7a;
    const isUpper = code >= 0x41 && code <= 0x5a;
    if (!isLower && (!isUpper || afterLower)) {
      if (letters > 1 && !tokens.includes(token)) tokens.push(token);
      token = EMPTY_TOKEN;
      letters = 0;
    }
    if ((isLower || isUpper) && letters++ < NAME_LETTERS) token = extendToken(token, code | 0x20);
    afterLower = isLower;
  }
}
