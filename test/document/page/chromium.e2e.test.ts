import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import { metaRefreshOf } from '../../../src/document/page/refresh.js';
import { describeWithChromium, describeWithShared } from '../../support/needs.js';
import { realPages } from '../../support/real-pages.js';
import { asAscii, useBrowserLab } from './browser-lab.js';
import { generatedForm } from './generated-forms.js';

const SEED = Number(process.env.SEED ?? 4);
const RUNS = Number(process.env.RUNS ?? 100);

const SUBMIT = `(page, { script, button }) => {
  const [form] = page.forms;
  new Function('form', script ?? '')(form);
  form.noValidate = true;
  const buttons = [...page.querySelectorAll(button ?? 'button, input')].filter(
    (one) => one.form === form && ['submit', 'image'].includes(one.type) && !one.matches(':disabled'),
  );
  if (buttons.length > 0) buttons[0].click();
  else form.requestSubmit();
}`;

const LINKS = `(page) => [...page.links].filter((link) => /^https?:$/.test(link.protocol)).map((link) => link.href.split('#')[0])`;

function comparable({ method, url, headers, body }) {
  const [type, boundary = '\0'] = (headers['content-type'] ?? '').split('; boundary=');
  const text = Buffer.from(body ?? '').toString('latin1');
  return { method, url, type, origin: headers.origin, body: text.replaceAll(boundary, 'BOUNDARY') };
}

/** When a button changes the method of a text/plain form, Chromium writes the entries for the old one, against the standard. */
function meetsChromiumFault(html) {
  return html.includes('formmethod') && html.includes('text/plain');
}

describeWithChromium('beside Chromium', () => {
  const lab = useBrowserLab();

  async function expectSameRequest(html, { encoding = 'utf-8', fields, script, button } = {}) {
    const bytes = encoding === 'utf-16le' ? Buffer.from(html, 'utf16le') : asAscii(html);
    const contentType = `text/html; charset=${encoding}`;
    const { request } = await lab.open(bytes, contentType, SUBMIT, { script, button });
    const ours = parse(bytes, { url: lab.url, contentType }).form({ submitter: button }).submit(fields);
    expect.soft(comparable(ours), `${encoding} ${html}`).toEqual(comparable(await request));
  }

  async function expectSameLinks(bytes, contentType, label) {
    const { result } = await lab.open(bytes, contentType, LINKS);
    expect.soft(parse(bytes, { url: lab.url, contentType }).links(), label).toEqual([...new Set(result)]);
  }

  it('submits generated forms with the same request', async () => {
    const forms = fc
      .sample(generatedForm, { seed: SEED, numRuns: RUNS })
      .filter(({ html }) => !meetsChromiumFault(html));
    expect(forms.length).toBeGreaterThan(RUNS / 2);
    for (const { html, encoding } of forms) await expectSameRequest(html, { encoding });
  });

  it.each(
    Object.entries({
      number: ['1', '1.50', '-.5', '+1', '1.', '1e3', '1E+3', ' 1', '1,5', 'NaN', '1e999', '0x10', ''],
      date: [
        '2024-02-29',
        '2023-02-29',
        '0000-01-01',
        '0001-01-01',
        '12024-01-01',
        '2024-1-1',
        '2024-13-01',
        '01/02/2024',
      ],
      month: ['2024-02', '2024-13', '2024-2', '2024-02-01'],
      week: ['2020-W53', '2021-W53', '2015-W53', '2024-W01', '2024-W00', '2024-w01'],
      time: ['09:30', '09:30:00', '09:30:15.250', '24:00', '9:30', '09:30:60', '09:30:15.2500'],
      'datetime-local': [
        '2024-02-29 09:30',
        '2024-02-29T09:30:00',
        '2024-02-29T09:30:10',
        '2024-02-29T09:30:00.500',
        '2024-02-29T09:30:10.000',
        '2024-02-29',
      ],
      color: ['#FFaa00', '#fa0', '#fa08', '#ffaa0080', ' #ffaa00 ', 'ffaa00', '', '#ffaa0'],
      email: [' a@example.com ', 'a@example.com&#10;', ' a@example.com , b@example.com" multiple="'],
      url: [' http://example.com/&#10;a '],
      range: [
        '',
        '7',
        '7.5',
        '-3',
        '300',
        '5.0',
        '" min="1" max="4',
        '" min="10" max="5',
        '0.35" min="0" max="1" step="0.1',
        '9" min="0" max="9" step="6',
        '" step="any" max="5',
        '3" step="0',
      ],
    }),
  )('cleans the value of a %s input alike', async (type, values) => {
    const inputs = values.map((value, index) => `<input type=${type} name=n${index} value="${value}">`);
    await expectSameRequest(`<form method=post enctype=text/plain>${inputs.join('')}</form>`);
  });

  const ORDER = `<input name=q value=old><input type=hidden name=keep value=0><input type=checkbox name=keep value=1>
    <input type=checkbox name=tag value=a checked><input name=line><input type=checkbox name=tag value=b><input name=line>
    <input type=radio name=size value=s checked><select name=to multiple><option>x<option selected>y<option>z</select>
    <input type=radio name=size value=m><textarea name=note></textarea><input type=file name=doc>
    <button name=do value=save></button><button name=do value=drop formaction=drop></button>`;
  const TYPING = `form.q.value = 'crème 日本 😀'; form.keep[1].checked = true; form.tag[0].checked = false; form.tag[1].checked = true;
    form.line[0].value = '1'; form.line[1].value = '2'; form.size.value = 'm'; form.note.value = 'a\\nb';
    for (const option of form.to.options) option.selected = option.value !== 'y';
    const files = new DataTransfer();
    files.items.add(new File(['one\\ntwo'], 'é "x".txt', { type: 'text/plain' }));
    form.doc.files = files.files;`;

  it.each(['method=get', 'method=post', 'method=post enctype=multipart/form-data', 'method=post enctype=text/plain'])(
    'sends what typing, ticking and clicking send, with %s',
    async (attributes) => {
      const doc = { filename: 'é "x".txt', content: 'one\ntwo', type: 'text/plain' };
      const fields = {
        doc,
        note: 'a\nb',
        size: 'm',
        to: ['z', 'x'],
        line: [1, 2],
        tag: 'b',
        keep: true,
        q: 'crème 日本 😀',
      };
      for (const encoding of ['utf-8', 'windows-1252', 'shift_jis', 'utf-16le']) {
        await expectSameRequest(`<form ${attributes}>${ORDER}</form>`, {
          encoding,
          fields,
          script: TYPING,
          button: '[value=drop]',
        });
      }
    },
  );

  it.each(['utf-8', 'windows-1252', 'shift_jis', 'koi8-r', 'gb18030', 'iso-2022-jp'])(
    'resolves links alike in %s',
    async (encoding) => {
      const hrefs = [
        'é?é=日本&Ж#é',
        '?a=\'é\' "b"',
        ' /a?é\n€\t ',
        '/x#?é',
        '?😀',
        '?%E9é%',
        '//bücher.example/?ü',
        '',
        '#top',
        'http:rel',
        'http://u:p@h.example:80/',
        'http://0x7f.1/',
        'HTTP://H.example/%7e/./a/../b',
      ];
      const anchors = hrefs.map((href) => `<a href="${href.replaceAll('"', '&quot;')}">x</a>`).join('');
      const others =
        '<map><area href=area></map><svg><a href=svg></a></svg><link href=link><template><a href=kept></a></template><a>';
      for (const base of [
        '',
        '<base href="/b/?é">',
        '<base target=_top><base href=first/><base href=second/>',
        '<base href="data:,x">',
        '<svg><base href=/no/></svg>',
      ]) {
        await expectSameLinks(asAscii(base + anchors + others), `text/html; charset=${encoding}`, base);
      }
    },
  );

  it.each([
    '0;url=next',
    '0; URL = "next?a=b" c',
    "0,'next",
    '0 next',
    '.5;next',
    '0;urlnext',
    '0;url next',
    ' 0.0.1 ; uRl=next#part',
  ])('follows the refresh %s to the same place', async (content) => {
    const html = `<meta http-equiv=refresh content="soon"><meta http-equiv=REFRESH content="${content.replaceAll('"', '&quot;')}">`;
    const { request } = await lab.open(html, 'text/html', '() => {}');
    expect(metaRefreshOf(parse(html, { url: lab.url }))).toEqual({ url: (await request).url, delaySeconds: 0 });
  });

  describeWithShared('on real pages', () => {
    it('finds the links of document.links', async () => {
      const { names, read } = realPages();
      // DOMParser loads nothing, so the browser asks for no image, frame or refresh of a real site.
      const inertLinks = `(page, html) => (${LINKS})(new page.defaultView.DOMParser().parseFromString(html, 'text/html'))`;
      for (const name of names) {
        const { result } = await lab.open('', 'text/html; charset=utf-8', inertLinks, read(name).toString());
        expect(parse(read(name), { url: lab.url }).links(), name).toEqual([...new Set(result)]);
      }
    });
  });
});
