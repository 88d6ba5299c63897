import { range, redirect } from '../../support/crawling.js';

export const PAGES = range(12, (n) => `/p${n}`);
const cookieOf = ({ headers }, name) => new RegExp(`\\b${name}=([^;]*)`).exec(headers.cookie ?? '')?.[1];
export const setting = (cookie) => ({ 'set-cookie': `${cookie}; Path=/` });
const refresh = (url) => `<meta http-equiv=refresh content="0; url=${url}">`;
const pageAt = ({ url }) => `<h1>${url}</h1>`;

/** Pages that need the cookie `ok`, and otherwise answer with `turnAway`. */
const behindCookie = (turnAway) => (response, _, request) =>
  cookieOf(request, 'ok') ? pageAt(request) : turnAway(response, request);

/** Each gives the routes of a site whose pages are all behind /gate. */
export const GATES = {
  'sends back by a cookie': () => ({
    '*': behindCookie((response, { url }) => redirect('/gate', 302, setting(`back=${url}`))(response)),
    '/gate': (response, _, request) => redirect(cookieOf(request, 'back'), 302, setting('ok=1'))(response),
  }),
  'sends back by what the server remembers': () => {
    let last;
    return {
      '*': behindCookie((response, { url }) => ((last = url), redirect('/gate')(response))),
      '/gate': (response) => redirect(last, 302, setting('ok=1'))(response),
    };
  },
  'admits to one page at a time, with no cookie': () => {
    let [last, admitted] = [];
    return {
      '*': (response, _, request) =>
        admitted === request.url ? pageAt(request) : ((last = request.url), redirect('/gate')(response)),
      '/gate': (response) => {
        [admitted, last] = [last, undefined];
        redirect(admitted ?? '/')(response);
      },
    };
  },
  'sends back by Referer, after a meta refresh': () => ({
    '*': behindCookie(() => refresh('/gate')),
    '/gate': (response, _, { headers }) => redirect(headers.referer, 302, setting('ok=1'))(response),
  }),
  'is itself a meta refresh': () => ({
    '*': behindCookie((response, { url }) => redirect('/gate', 302, setting(`back=${url}`))(response)),
    '/gate': (response, _, request) => {
      response.setHeader('set-cookie', 'ok=1');
      return refresh(cookieOf(request, 'back'));
    },
  }),
  'sends everyone home': () => ({
    '*': behindCookie(redirect('/gate')),
    '/gate': redirect('/', 302, setting('ok=1')),
  }),
  'sends everyone to a page that nothing links to': () => ({
    '*': behindCookie(redirect('/gate')),
    '/gate': redirect('/welcome', 302, setting('ok=1')),
  }),
  'marks a session on the server, and sends everyone on': () => {
    let isIn = false;
    return {
      '*': (response, _, request) => (isIn ? pageAt(request) : redirect('/gate', 302, setting('session=1'))(response)),
      '/gate': (response) => ((isIn = true), redirect('/welcome')(response)),
    };
  },
  'says that it is permanent': () => ({
    '*': behindCookie(redirect('/gate', 301)),
    '/gate': redirect('/', 301, setting('ok=1')),
  }),
  'leads to a second one': () => ({
    '*': behindCookie(redirect('/gate')),
    '/gate': redirect('/second', 302, setting('first=1')),
    '/second': redirect('/', 302, setting('ok=1')),
  }),
  'is the home page': () => ({ '*': behindCookie(redirect('/', 302, setting('ok=1'))) }),
};
export const sorted = (items) => items.toSorted((a, b) => a.asked.localeCompare(b.asked));
export const itemsFor = (paths) => sorted(paths.map((path) => ({ asked: path, got: path })));

/** Each page's item has the path that was asked for, and the one that the page shows. */
export const SHOP = {
  *parse(page) {
    for (const link of page.css('a')) yield page.follow(link, this.product, link.attrs.href);
  },
  *product(page, asked) {
    yield { asked, got: page.get('h1::text') };
  },
};
