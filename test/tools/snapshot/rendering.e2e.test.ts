import { expect, it } from 'vitest';
import { describeWithChromium } from '../../support/needs.js';
import { crawledProject } from './project.js';

describeWithChromium('a rendered page', () => {
  it('saves the responses that it captured, less their secrets, and no screenshot', async () => {
    const project = await crawledProject(
      `startUrls = [SITE];
    render = { capture: '/api', screenshot: true, waitFor: 'h1' };
    *parse(page) { yield { name: page.css('h1').text(), ...page.captured[0].json(), shot: page.screenshot.length < 100 }; }`,
      ({ pathname }) =>
        pathname === '/api'
          ? { body: '{"stock":3,"access_token":"t0ken-of-the-api"}', headers: { 'content-type': 'application/json' } }
          : `<body><script>fetch('/api').then((r) => r.text()).then((t) => document.body.innerHTML = '<h1>Ladle</h1>' + t)</script>`,
    );
    expect(await project.take()).toMatchObject([{ items: [{ name: 'Ladle', stock: 3, shot: true }] }]);
    expect(JSON.stringify(project.readFiles())).not.toContain('t0ken');
  });
});
