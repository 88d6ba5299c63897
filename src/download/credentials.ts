export const CREDENTIAL_HEADERS: ReadonlySet<string> = new Set(['authorization', 'cookie', 'proxy-authorization']);

/** Greedy up to the last "@" before the path, because passwords hold that sign too. */
const USER_INFO = /(?<=:\/\/)[^\s/?#]*@/g;

/** Takes the user name and password out of every URL in a text, for logs. */
export function withoutCredentials(text: string): string {
  return text.includes('@') ? text.replaceAll(USER_INFO, '') : text;
}

/** The bytes that a URL's user name or password stands for. A stray "%" stays as it is. */
export function percentDecoded(part: string): Buffer {
  const unescape = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));
  return Buffer.from(part.replaceAll(/%([\da-f]{2})/gi, unescape), 'latin1');
}

/** The value of an Authorization header for a URL's user name and password, if it has any. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  if (username === '' && password === '') return undefined;
  return `Basic ${percentDecoded(`${username}:${password}`).toString('base64')}`;
}
