import { percentDecoded } from '../../util/percent-decode.js';

export const CREDENTIAL_HEADERS: ReadonlySet<string> = new Set(['authorization', 'cookie', 'proxy-authorization']);

/** The value of an Authorization header for a URL's user name and password, if it has any. */
export function basicAuthorization({ username, password }: URL): string | undefined {
  if (username === '' && password === '') return undefined;
  return `Basic ${percentDecoded(`${username}:${password}`).toString('base64')}`;
}
