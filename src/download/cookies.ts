import { Cookie, CookieJar } from 'tough-cookie';
import type { HttpRequest } from '../model/request.js';
import type { ResponseHead } from './faults.js';

/** Keep `value` under `key`, or delete the key when `value` is `null`. */
export interface CookieChange {
  readonly key: string;
  readonly value: string | null;
}

export class Cookies {
  private readonly jar: CookieJar = new CookieJar(undefined, { looseMode: true });

  /** Takes the values that earlier changes left. */
  constructor(saved: Iterable<string> = []) {
    for (const value of saved) {
      const cookie = Cookie.fromJSON(value);
      if (cookie !== undefined) void this.jar.store.putCookie(cookie);
    }
  }

  attach<Sent extends HttpRequest>(request: Sent): Sent {
    const cookie = this.jar.getCookieStringSync(request.url);
    return cookie === '' ? request : { ...request, headers: { cookie, ...request.headers } };
  }

  receive(url: string, { headers }: ResponseHead): CookieChange[] {
    return headers.flatMap(([name, line]) => {
      const cookie = name === 'set-cookie' ? this.jar.setCookieSync(line, url, { ignoreError: true }) : undefined;
      if (cookie === undefined) return [];
      return [{ key: `${cookie.domain};${cookie.path};${cookie.key}`, value: JSON.stringify(cookie) }];
    });
  }
}
