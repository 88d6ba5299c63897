/** Checks what a spider declares of `isLoggedOut`, `login`, `isBlocked` and `onRequest`, and a request's `proxy`. */
import { isGeneratorFunction } from 'node:util/types';
import { describe, listOf } from '../../document/page/arguments.js';
import type { Request } from '../../document/request/request.js';
import { UsageError } from '../../util/errors.js';
import { parseProxy, PROXY_FORMS } from '../downloader/connect/proxies.js';

const RESULTS = {
  isLoggedOut: 'true or false',
  isBlocked: 'true or false',
  onRequest: 'the request, or null to drop it',
} as const;

/** The spider, and the prototypes of its classes. */
function listOwners(spider: object): object[] {
  const parent = Object.getPrototypeOf(spider) as object | null;
  return parent === null ? [] : [spider, ...listOwners(parent)];
}

/** A method called `login` may be an ordinary callback, and then the spider's code names it. */
function namesLogin(owners: readonly object[]): boolean {
  return owners.some((owner) => /\.login\b|['"`]login['"`]/.test(String(owner.constructor)));
}

export function checkRequestHooks(spider: object): void {
  const owners = listOwners(spider);
  const members = owners.flatMap((owner) => Object.getOwnPropertyNames(owner));
  for (const [name, result] of Object.entries(RESULTS)) {
    const hook: unknown = Reflect.get(spider, name);
    if (hook !== undefined && (typeof hook !== 'function' || isGeneratorFunction(hook))) {
      const given = typeof hook === 'function' ? 'a generator' : describe(hook);
      throw new UsageError(
        `${name} must be a method that returns ${result}, not ${given}. If yours has another purpose, rename it.`,
      );
    }
    const misspelt = members.find(
      (each) => each !== name && each.replaceAll('_', '').toLowerCase() === name.toLowerCase(),
    );
    if (misspelt !== undefined && !misspelt.startsWith('_') && typeof Reflect.get(spider, misspelt) === 'function')
      throw new UsageError(`The spider has ${misspelt}(), which weir would ignore. Call it ${name}().`);
  }
  const login: unknown = Reflect.get(spider, 'login');
  if (Reflect.get(spider, 'isLoggedOut') === undefined) {
    if (isGeneratorFunction(login) && !Object.hasOwn(spider, 'login') && !namesLogin(owners))
      throw new UsageError(
        'The spider has login(), which never runs. Add isLoggedOut(page), which says when it should.',
      );
  } else if (!isGeneratorFunction(login)) {
    const problem = login === undefined ? 'has isLoggedOut() and no login()' : 'has a login that is not a generator';
    throw new UsageError(`The spider ${problem}. Write *login(page), and yield the requests that log in.`);
  }
}

/** The message doesn't repeat the value, which may hold a password. */
export function checkedProxy(proxy: Request['proxy']): Request['proxy'] {
  if (proxy === undefined || proxy === 'off') return proxy;
  if (listOf(proxy).every((each) => parseProxy(each) !== undefined))
    return typeof proxy === 'string' ? proxy : [...proxy];
  throw new UsageError(`A request's proxy must be off, ${PROXY_FORMS}.`);
}
