import { expect, it } from 'vitest';
import { crawledProject } from './project.js';

const SECRETS = {
  cookie: 'c00kie-value-81723',
  header: 'hardcodedBearer99',
  userInfo: 'url-Passw0rd',
  parameter: 'param5ecret123',
  password: 'correct horse & staple',
  user: 'alice@example.org',
  argument: 'ArgumentValue/+x==',
  data: 'tokenInData4711',
  csrf: 'csrf0123456789abcdef',
  variable: 'from-the-environment-1',
  unnamed: 'sent-under-a-plain-name',
};

it('saves no secret, wherever a page or an item repeats it, and still passes without them', async () => {
  const project = await crawledProject(
    `middleware = [(request, next) => next({ ...request, headers: { ...request.headers, 'x-api-key': process.env.SHOP_API_KEY } })];
    *start() { yield new Request(SITE.replace('//', '//bob:${SECRETS.userInfo}@') + '/?api_key=${SECRETS.parameter}'); }
    *parse(page) {
      yield page.form().submit({ who: process.env.WHO ?? 'nobody', word: process.env.WORD ?? 'none' }, this.account, { token: '${SECRETS.data}' });
    }
    *account(page, { token }) {
      yield { text: page.css('p').text(), carried: token, given: this.args.secret, url: page.url, own: 'a ${SECRETS.header} b' };
      yield new Request(SITE + '/api?access_token=' + token, {
        headers: { authorization: 'Bearer ${SECRETS.header}', 'x-client': '${SECRETS.unnamed}' },
        json: { page: 2, code: '${SECRETS.unnamed}' },
        callback: this.api,
      });
    }
    *api(page) { yield page.json(); }`,
    ({ pathname }, { headers }) => {
      const { user: _user, unnamed: _unnamed, ...echoed } = SECRETS;
      const echo = Object.values(echoed);
      if (pathname === '/api')
        return {
          body: JSON.stringify({ seen: echo.map(encodeURIComponent), sent: headers.authorization }).replaceAll(
            '/',
            '\\/',
          ),
        };
      if (pathname === '/account') return `<p>${echo.join(', ').replaceAll('&', '&amp;')}</p>`;
      const form = `<form method=post action=/account><input type=hidden name=_csrf value=${SECRETS.csrf}><input name=who><input type=password name=word></form>`;
      return {
        body: `${form}${headers.authorization}`,
        headers: { 'set-cookie': [`sid=${SECRETS.cookie}; Path=/`, 'n=q7'] },
      };
    },
    {
      args: ['-a', `secret=${SECRETS.argument}`],
      env: { WHO: SECRETS.user, WORD: SECRETS.password, SHOP_API_KEY: SECRETS.variable },
    },
  );
  // The store has only a digest of the argument.
  for (const flags of [[], ['-a', `secret=${SECRETS.argument}`]]) {
    expect(await project.take(flags)).toHaveLength(3);
    const saved = JSON.stringify(project.readFiles());
    const spellings = [...Object.values(SECRETS), 'horse', 'ArgumentValue', 'n=q7', btoa(`bob:${SECRETS.userInfo}`)];
    expect(spellings.filter((secret) => saved.includes(secret) || saved.includes(encodeURIComponent(secret)))).toEqual(
      [],
    );
  }
  project.edit("page: 2, code: 's", "page: 3, code: 'S");
  project.edit("own: 'a", "own: 'c");
  const { status, stdout } = await project.check();
  expect(status).toBe(1);
  expect(stdout).toContain('body.page: 2 -> 3');
  expect(stdout).toMatch(/body\.code: "\*{3} \w{4}" -> "\*{3} \w{4}"/);
  expect(stdout).toContain('own: "a <secret> b" -> "c <secret> b"');
});

it('leaves alone what only has the name of a secret', async () => {
  const body =
    '{"key":"SKU-00001","session":"Morning keynote","token":"Ethereum","author":"Someone1234","lang":"portuguese"}';
  const project = await crawledProject(`startUrls = [SITE]; *parse(page) { yield page.json(); }`, () => ({
    body,
    headers: { 'set-cookie': 'lang=portuguese' },
  }));
  expect(await project.take()).toMatchObject([{ items: [JSON.parse(body)], response: { body: { text: [body] } } }]);
});

it('finds a secret argument in the path of a later request, and hides the user name of a login', async () => {
  const project = await crawledProject(
    `*start() { yield new Request(SITE, { form: { email: 'carol@example.org', password: 'pw' } }); }
    *parse(page) { yield page.follow('/v1/' + this.args.apiKey + '/list', this.list); }
    *list(page) { yield { user: page.css('p').text() }; }`,
    () => '<p>Hello, carol@example.org</p>',
    { args: ['-a', 'apiKey=plainlettersonly'] },
  );
  expect(await project.take()).toHaveLength(2);
  expect(JSON.stringify(project.readFiles())).not.toMatch(/carol|plainletters/);
});

it("hides a redirect's cookie and a key in middleware, which no saved request or header has", async () => {
  const project = await crawledProject(
    `startUrls = [SITE];
    middleware = [(request, next) => next({ ...request, headers: { ...request.headers, 'x-api-key': 'written-in-c0de' } })];
    *parse(page) { yield { text: page.css('p').text() }; }`,
    ({ pathname }, { headers }) =>
      pathname === '/'
        ? { status: 302, headers: { location: '/home', 'set-cookie': 'v=from-a-redirect-1' } }
        : `<p>${headers.cookie?.slice(2)} ${headers['x-api-key']}</p>`,
  );
  expect(await project.take()).toMatchObject([{ items: [{ text: expect.stringMatching(/^[x\d-]{17} [x\d-]{15}$/) }] }]);
});
