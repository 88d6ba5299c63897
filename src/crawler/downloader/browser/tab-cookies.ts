/** Copies a jar's cookies into a tab, and tells what became of them. */
import { isIP } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { BrowserContext, Cookie as BrowserCookie } from 'playwright-core';
import type { Rendering } from '../../model/response.js';
import { parseSavedCookie, type PlainCookie } from '../cookies.js';

type NewCookie = Parameters<BrowserContext['addCookies']>[0][number];

/** A header has a character for each byte, and the browser's cookies are text. */
const asText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString();
export const asBytes = (text: string): string => Buffer.from(text).toString('latin1');

const SAME_SITE = { strict: 'Strict', lax: 'Lax', none: 'None' } as const;

function toBrowserCookie({ name, value, domain, hostOnly, sameSite, expires, ...rest }: PlainCookie): NewCookie {
  // The browser refuses SameSite=None without Secure, which the jar takes.
  const rule = Object.entries(SAME_SITE).find(([known]) => known === sameSite && (known !== 'none' || rest.secure));
  const host = domain.includes(':') ? `[${domain}]` : domain;
  const scope = { domain: hostOnly || isIP(domain) !== 0 ? host : `.${domain}`, sameSite: rule?.[1] };
  return { ...rest, ...scope, name: asText(name), value: asText(value), expires: expires && expires / 1000 };
}

/** A request's own Cookie header holds for its whole host. */
function ownCookies(url: URL, header: string): NewCookie[] {
  return header.split(';').flatMap((pair) => {
    const [, name = '', value] = /^\s*(?:([^=]*)=)?(.*?)\s*$/s.exec(pair) ?? [];
    return name + value === '' ? [] : [{ name, value, url: `${url.origin}/` }];
  });
}

function cookieKey({ domain, path, name }: BrowserCookie): string {
  return `${domain};${path};${name}`;
}

function describeChange(cookie: BrowserCookie, isDeleted: boolean): Rendering['cookies'][number] {
  const { name, value, domain, path, expires, secure, httpOnly, sameSite } = cookie;
  const parts = [
    `${name}=${value}`,
    `Path=${path}`,
    `SameSite=${sameSite}`,
    domain.startsWith('.') && `Domain=${domain}`,
    secure && 'Secure',
    httpOnly && 'HttpOnly',
    isDeleted ? 'Max-Age=0' : expires > 0 && `Expires=${new Date(expires * 1000).toUTCString()}`,
  ];
  return [`${secure ? 'https' : 'http'}://${domain.replace(/^\./, '')}/`, asBytes(parts.filter(Boolean).join('; '))];
}

/** Gives a function that tells the changes so far. */
export async function copyCookiesIn(
  context: BrowserContext,
  jar: readonly string[],
  url: URL,
  ownHeader: string = '',
): Promise<() => Promise<Rendering['cookies']>> {
  const own = ownCookies(url, ownHeader);
  const isOverruled = ({ name, domain }: PlainCookie): boolean =>
    `.${url.hostname}`.endsWith(`.${domain}`) && own.some((each) => each.name === name);
  const kept = jar.flatMap((saved) => parseSavedCookie(saved) ?? []).filter((cookie) => !isOverruled(cookie));
  const cookies = [...kept.map(toBrowserCookie), ...own];
  // One cookie that the browser refuses must not keep the others out.
  await context.addCookies(cookies).catch(async () => {
    for (const cookie of cookies) await context.addCookies([cookie]).catch(() => {});
  });
  const read = async (): Promise<Map<string, BrowserCookie>> =>
    new Map((await context.cookies()).map((cookie) => [cookieKey(cookie), cookie]));
  const before = await read();
  return async () => {
    const after = await read();
    const deleted = [...before].filter(([identity]) => !after.has(identity));
    const set = [...after].filter(([identity, cookie]) => !isDeepStrictEqual(before.get(identity), cookie));
    return [
      ...deleted.map(([, cookie]) => describeChange(cookie, true)),
      ...set.map(([, cookie]) => describeChange(cookie, false)),
    ];
  };
}
