/** A stored page tries every way to run, load or navigate, against a server that counts connections. */
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it, onTestFinished } from 'vitest';
import { site } from '../../support/crawling.js';
import { describeWithChromium } from '../../support/needs.js';
import { crawlIn, inspect, openTab, projectWith } from './support.js';

async function startTrap() {
  const trap = { connections: 0, origin: '' };
  const server = createServer((socket) => (trap.connections++, socket.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  trap.origin = `http://127.0.0.1:${server.address().port}`;
  return trap;
}

function hostilePage(to) {
  const run = `top.hacked=1;fetch('${to}/run')`;
  const img = `<img src=${to}/reparsed onerror=top.hacked=1>`;
  return `<!doctype html><html manifest="${to}/m" onmouseover="${run}" data-weir-match><head>
<base href="${to}/" target="_top"><meta http-equiv="refresh" content="0;url=${to}/refresh">
<meta http-equiv="Content-Security-Policy" content="default-src *; report-uri ${to}/report">
${['stylesheet', 'icon', 'preconnect', 'dns-prefetch', 'prefetch', 'prerender', 'preload', 'modulepreload', 'manifest'].map((rel) => `<link rel="${rel}" as="image" href="${to}/${rel}">`).join('')}
<style>@import url("${to}/import"); @import "/api/repair?run=1";
@font-face { font-family: f; src: url(${to}/font) } h1 { font-family: f; color: rgb(1, 2, 3); background: \\75rl(${to}/escaped) }
h1::before { content: url(${to}/content) } h1:hover { border-image: image-set("${to}/hover" 1x) } li { list-style: url(/app.css) }
p { mask-image: url(${to}/mask); filter: url(${to}/filter#f); cursor: url(${to}/cursor), auto; shape-outside: url(${to}/shape) }</style>
<script>${run}</script><script src="${to}/script"></script><script src="/app.js"></script>
<script type="speculationrules">{"prefetch":[{"urls":["${to}/speculate"]}]}</script></head>
<body onload="${run}" background="${to}/body"><h1 onclick="${run}" style="background-image:url(${to}/inline)">Hostile</h1>
<a class="try" href="${to}/link" ping="${to}/ping">link</a> <a class="try" href="javascript:${run}">script</a>
<a class="try" href="${to}/blank" target="_blank" attributionsrc="${to}/attribution">tab</a> <a class="try" href="/" download>save</a>
<form action="${to}/form"><input name="appendChild" id="setAttribute" autofocus onfocus="${run}"><input id="parentElement" type="password">
<button class="try" formaction="${to}/button">send</button><input class="try" type="image" src="${to}/input"><input class="try" type="file"></form>
<svg width="60" height="20" onload="${run}"><script>${run}</script><image href="${to}/svg"/><use href="${to}/use#a"/>
<a class="try" xlink:href="${to}/svg-link"><text y="15">svg</text><set attributeName="href" to="javascript:${run}"/></a>
<rect width="5" height="5" fill="url(${to}/fill#a)"/><filter><feImage href="${to}/fe"/></filter>
<foreignObject><iframe src="${to}/foreign"></iframe></foreignObject><style>@import "${to}/svg-import";</style></svg>
<img name="createElement" src="${to}/img" srcset="${to}/srcset 2x" onerror="${run}" usemap="#m"><map name="m"><area href="${to}/area" shape="default"></map>
<picture><source srcset="${to}/source"><img></picture><video src="${to}/video" poster="${to}/poster" autoplay><track src="${to}/track"></video>
<audio src="${to}/audio" autoplay></audio><object data="${to}/object"></object><embed src="${to}/embed"><table background="${to}/table"><td>cell</table>
<iframe src="${to}/frame"></iframe><iframe srcdoc="<script>${run}</script>${img}"></iframe><fencedframe src="${to}/fenced"></fencedframe>
<details open ontoggle="${run}"><summary>more</summary></details><ul><li>item</ul><p>text</p><x-y is="a" a"b=c><o:p><a<b>odd</a<b></o:p></x-y>
<div><template shadowrootmode="open">${img}</template></div><math href="${to}/math"><mi>x</mi></math>
<noscript><p title="</noscript>${img}"></noscript><svg></p><style><a id="</style>${img}"></a></style></svg>
<form><math><mtext></form><form><mglyph><style></math>${img}</style></mglyph></form></mtext></math>
<q>&lt;img src=${to}/field onerror=top.hacked=1&gt;</q>${'<div>'.repeat(5000)}<u>deep</u>`;
}

describeWithChromium('a hostile stored page', () => {
  it('runs nothing, reaches nothing, and stays text in every view', async () => {
    const trap = await startTrap();
    const markup = `<img src=${trap.origin}/text onerror=top.hacked=1>`;
    const typed = (type, body) => (response) =>
      response.writeHead(200, { 'content-type': type, 'x-note': markup }).end(body);
    const { origin } = await site({
      '/html': typed('text/html', hostilePage(trap.origin)),
      '/svg': typed(
        'image/svg+xml',
        `<svg xmlns="http://www.w3.org/2000/svg"><script>top.hacked=1</script><image href="${trap.origin}/x"/></svg>`,
      ),
      '/xml': typed(
        'text/xml',
        `<?xml-stylesheet href="${trap.origin}/xsl"?><feed><title><![CDATA[${markup}]]></title></feed>`,
      ),
      '/json': typed('application/json', JSON.stringify({ markup })),
    });
    const paths = ['/html', '/svg', '/xml', '/json'];
    const folder = projectWith(
      `startUrls = ${JSON.stringify(paths.map((path) => origin + path))};
       *parse(page) { yield { ${JSON.stringify(markup)}: page.get('q::text'), link: 'javascript:top.hacked=1' }; }`,
      'metaRefresh: false',
    );
    await crawlIn(folder, ['-a', `note=${markup}`]);
    const { url, positionOf } = await inspect(folder);
    const { tab, frame, expectText, highlights } = await openTab();
    const answered = new Set();
    tab.context().on('response', (response) => response.frame() !== tab.mainFrame() && answered.add(response.url()));
    const surprises = [];
    for (const event of ['popup', 'download', 'dialog', 'filechooser']) tab.on(event, () => surprises.push(event));
    const expectUnharmed = async () => {
      expect(await tab.evaluate(() => window.hacked)).toBeUndefined();
      expect(await tab.locator('main img, main a[href^=javascript]').count()).toBe(0);
    };

    await tab.goto(`${url}runs/1/pages/${await positionOf(1, '/html')}`);
    await expectText('aside', `<img src=${trap.origin}/field`);
    expect(await frame.locator('h1').evaluate((heading) => getComputedStyle(heading).color)).toBe('rgb(1, 2, 3)');
    expect(await frame.locator('u').innerText()).toBe('deep');
    expect(await highlights()).toEqual([]);
    const targets = await frame.locator('h1, .try').all();
    expect(targets).toHaveLength(9);
    for (const target of targets) {
      await target.click({ force: true });
      await target.click({ force: true, button: 'middle' });
    }
    await frame.locator('a.try').first().press('Enter');
    for (const [name, text] of [
      ['Source', '<script>top.hacked'],
      ['Headers', markup],
    ]) {
      await tab.getByRole('link', { name }).click();
      await expectText('aside', text);
    }
    expect(
      tab
        .frames()
        .map((each) => each.url())
        .slice(1),
    ).toEqual([`${url}frame`]);

    // The frame's own policy holds even for what the server would have left out.
    const violation = tab.waitForEvent('console', (message) => /script/i.test(message.text()));
    await tab.evaluate((to) => {
      const inner = document.querySelector('iframe').contentDocument;
      for (const tag of ['img', 'script'])
        inner.body.append(Object.assign(inner.createElement(tag), { src: `${to}/${tag}` }));
      inner.body.setAttribute('onclick', 'top.hacked = 1');
      inner.body.click();
    }, trap.origin);
    await violation;
    await expectUnharmed();

    for (const [path, text] of [
      ['/svg', 'top.hacked=1'],
      ['/xml', markup],
      ['/json', markup],
    ]) {
      await tab.goto(`${url}runs/1/pages/${await positionOf(1, path)}`);
      await expect.poll(() => frame.locator('body').innerText()).toContain(text);
      await expectUnharmed();
    }
    for (const view of ['', 'runs/1', 'runs/1/items']) {
      await tab.goto(url + view);
      await expectText('main', markup);
      await expectUnharmed();
    }
    expect(surprises).toEqual([]);
    expect([...answered]).toEqual([`${url}frame`]);
    expect(trap.connections).toBe(0);

    // Outside the inspector the same page does reach the trap, so the count means something.
    const plain = await tab.context().browser().newPage();
    plain.goto(`${origin}/html`).catch(() => {});
    await expect.poll(() => trap.connections).toBeGreaterThan(0);
  });
});
