/** Pages behind a login that expires. */
import { productOf } from './catalog.js';
import { layout } from './pages.js';

const OFFERS = 30;
const REQUESTS_PER_LOGIN = 10;

/** The shop keeps no state, so the cookie counts the members' pages that a login has left. */
export function buildSessionCookie(left: number = REQUESTS_PER_LOGIN): string {
  return `session=practice-${left}; Path=/; HttpOnly`;
}

/** Gives nothing for a guest. */
export function readRequestsLeft(cookies: string): number | undefined {
  const left = /(?:^|; *)session=practice-(\d+)/.exec(cookies)?.[1];
  return left === undefined ? undefined : Number(left);
}

/** Gives nothing for a path that is no member's page. */
export function membersPage(path: string): string | undefined {
  if (path === '/members') {
    const links = Array.from(
      { length: OFFERS },
      (_, index) => `<li><a class="offer" href="/members/${index + 1}">${productOf(index + 1).name}</a></li>`,
    );
    return layout("Members' offers", `<h1>Members' offers</h1>\n<ul>\n${links.join('\n')}\n</ul>`);
  }
  const id = Number(/^\/members\/([1-9]\d*)$/.exec(path)?.[1] ?? Infinity);
  if (id > OFFERS) return undefined;
  const { name, price } = productOf(id);
  return layout(name, `<h1>${name}</h1>\n<p>For members only: <span class="price">${price}</span></p>`);
}
