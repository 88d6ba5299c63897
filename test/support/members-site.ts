/** A site whose logins expire, and forward proxies that can be made to fail. */
import { randomUUID } from 'node:crypto';
import { request as send } from 'node:http';
import { links, range, site, sleep } from './crawling.js';
import { serve } from './harness.js';

/**
 * `/list` links to `items` pages, and a login is good for `lifetime` requests. `refusal` is how a guest is turned away.
 * Each login form begins a new session, to which its token belongs.
 */
export async function membersSite({ refusal = 'redirect', items = 12, lifetime = 5, delayMs = 0, routes = {} } = {}) {
  const sessions = new Map();
  const state = { logins: [], orders: [], password: 'secret', onForm: () => {} };
  const sessionOf = (request) => sessions.get(/sid=([\w-]+)/.exec(request.headers.cookie ?? '')?.[1]);
  const form = (response, status = 200) => {
    const [sid, token] = [randomUUID(), randomUUID()];
    sessions.set(sid, { token, left: 0 });
    state.onForm();
    response.writeHead(status, { 'set-cookie': `sid=${sid}; Path=/` });
    return `<form id="login" method="post" action="/login"><input type="hidden" name="token" value="${token}">
      <input name="user"><input type="password" name="password"></form>`;
  };
  const moved = (response, location, status = 302) => void response.writeHead(status, { location }).end();
  const member = (answer) => async (response, nth, request) => {
    const session = sessionOf(request);
    const isIn = session !== undefined && session.left-- > 0;
    await sleep(delayMs * Math.random());
    if (isIn) return answer(session, request, response);
    if (refusal === 'redirect' || refusal === 307)
      return moved(response, `/login?next=${encodeURIComponent(request.url)}`, refusal === 307 ? 307 : 302);
    if (refusal === 'refresh') return '<meta http-equiv="refresh" content="0; url=/login">';
    return form(response, refusal);
  };
  const server = await site({
    '/login': (response, nth, request) => {
      if (request.method !== 'POST') return form(response);
      const fields = new URLSearchParams(server.log.findLast(({ headers }) => headers === request.headers).body);
      const session = sessionOf(request);
      state.logins.push(fields.get('user'));
      if (session?.token !== fields.get('token') || fields.get('password') !== state.password) return form(response);
      Object.assign(session, { user: fields.get('user'), left: lifetime, token: undefined });
      return moved(response, '/welcome', 303);
    },
    '/welcome': 'Welcome',
    '/list': member(() => links(...range(items, (index) => `/item/${index}`))),
    '/order': member((session, request, response) => {
      state.orders.push(request.url);
      return moved(response, `/item/order${request.url.slice('/order'.length)}`, 303);
    }),
    '*': member(({ user }, request) => `<h1>${request.url} for ${user}</h1>`),
    ...routes,
  });
  return Object.assign(state, server, { member, form, sessionOf });
}

/** Its `mode` may be changed at any time. What it forwards has its name in `x-proxy`. */
export async function forwardProxy(name, mode = 'works', login = '') {
  const proxy = { name, mode, asked: [], url: '' };
  const server = await serve((request, response) => {
    proxy.asked.push(request.url);
    const isKnown = login === '' || request.headers['proxy-authorization'] === `Basic ${btoa(login)}`;
    if (!isKnown || typeof proxy.mode === 'number') return void response.writeHead(isKnown ? proxy.mode : 407).end();
    if (proxy.mode === 'hangs') return;
    if (proxy.mode === 'resets') return void request.socket.destroy();
    if (proxy.mode === 'cuts')
      return void response.writeHead(200, { 'content-length': 100 }).write('<h1>', () => request.socket.destroy());
    const headers = { ...request.headers, 'x-proxy': name };
    const onward = send(request.url, { method: request.method, headers, agent: false }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.rawHeaders)),
    );
    request.pipe(onward.on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end())));
  });
  if (mode === 'refuses') server.stop();
  proxy.url = server.origin.replace('//', login === '' ? '//' : `//${login}@`);
  return Object.assign(proxy, { stop: server.stop });
}
