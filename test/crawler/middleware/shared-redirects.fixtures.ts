import { range, redirect } from '../../support/crawling.js';

export const PAGES = range(12, (n) => `/p${n}`);
const cookieOf = ({ headers }, name) => new RegExp(`\\b${name}=([^;]*)`).exec(headers.cookie ?? '')?.[1];
export const setting = (cookie) => ({ 'set-cookie': `${cookie}; Path=/` });
const refresh = (url) => `<meta http-equiv=refresh content="0; url=${url}">`;
const pageAt = ({ url }) => `<h1>${url}</h1>`;

/** Pages that need the cookie `ok`, and otherwise answer with `turnAway`. */
const behindCookie = (session, turnAway) => (response, _, request) =>
  cookieOf(request, 'ok') === session.id ? pageAt(request) : turnAway(response, request);

/** Each gives the routes of a site whose pages are all behind /gate. A new `session.id` shuts everyone out again. */
export const GATES = {
  'sends back by a cookie': (session = { id: '1' }) => ({
    '*': behindCookie(session, (response, { url }) => redirect('/gate', 302, setting(`back=${url}`))(response)),
    '/gate': (response, _, request) => redirect(cookieOf(request, 'back'), 302, setting(`ok=${session.id}`))(response),
  }),
  'sends back by what the server remembers': (session = { id: '1' }) => {
    let last;
    return {
      '*': behindCookie(session, (response, { url }) => ((last = url), redirect('/gate')(response))),
      '/gate': (response) => redirect(last, 302, setting(`ok=${session.id}`))(response),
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
  'sends back by Referer, after a meta refresh': (session = { id: '1' }) => ({
    '*': behindCookie(session, () => refresh('/gate')),
    '/gate': (response, _, { headers }) => redirect(headers.referer, 302, setting(`ok=${session.id}`))(response),
  }),
  'is itself a meta refresh': (session = { id: '1' }) => ({
    '*': behindCookie(session, (response, { url }) => redirect('/gate', 302, setting(`back=${url}`))(response)),
    '/gate': (response, _, request) => {
      response.setHeader('set-cookie', `ok=${session.id}`);
      return refresh(cookieOf(request, 'back'));
    },
  }),
  'sends everyone home': (session = { id: '1' }) => ({
    '*': behindCookie(session, redirect('/gate')),
    '/gate': (response) => redirect('/', 302, setting(`ok=${session.id}`))(response),
  }),
  'sends everyone to a page that nothing links to': (session = { id: '1' }) => ({
    '*': behindCookie(session, redirect('/gate')),
    '/gate': (response) => redirect('/welcome', 302, setting(`ok=${session.id}`))(response),
  }),
  'marks a session on the server, and sends everyone on': (session = { id: '1' }) => {
    let admitted;
    return {
      '*': (response, _, request) =>
        admitted === session.id ? pageAt(request) : redirect('/gate', 302, setting('session=1'))(response),
      '/gate': (response) => ((admitted = session.id), redirect('/welcome')(response)),
    };
  },
  'says that it is permanent': (session = { id: '1' }) => ({
    '*': behindCookie(session, redirect('/gate', 301)),
    '/gate': (response) => redirect('/', 301, setting(`ok=${session.id}`))(response),
  }),
  'leads to a second one': (session = { id: '1' }) => ({
    '*': behindCookie(session, redirect('/gate')),
    '/gate': redirect('/second', 302, setting('first=1')),
    '/second': (response) => redirect('/', 302, setting(`ok=${session.id}`))(response),
  }),
  'is the home page': (session = { id: '1' }) => ({
    '*': behindCookie(session, (response) => redirect('/', 302, setting(`ok=${session.id}`))(response)),
  }),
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
