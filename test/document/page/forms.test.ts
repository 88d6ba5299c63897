import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { parse } from '../../../src/document/page/page.js';
import cases from './cases/forms.json' with { type: 'json' };

const url = 'https://example.com/account';
const post = (controls, options?) => parse(`<form method=post>${controls}</form>`, { url }).form(options);

it.each(cases)('$id: $kind', ({ html, url, fields, want }) => {
  expect(parse(html, { url }).form().submit(fields)).toMatchObject(want);
});

describe('choosing the form', () => {
  const page = parse(
    `<form id=search action=/find><input name=q></form>
    <section><form action=/login method=post><p class=hint><input type=password name=pw><button name=do value=in></button>
    <button name=do value=reset formaction=/reset></button></form></section><input name=outside form=search><input name=orphan>`,
    { url },
  );
  const pathOf = (css, options?) => new URL(page.form(css, options).submit().url).pathname;

  it('takes the form, an element around it or in it, or one of its controls', () => {
    const queries = [undefined, '[action="/login"]', 'section', '.hint', '[type=password]', '[name=outside]'];
    expect(queries.map((css) => pathOf(css))).toEqual(['/find', '/login', '/login', '/login', '/login', '/find']);
  });

  it('lists the forms when none matches', () => {
    expect(() => page.form('#login')).toThrow(
      `No form matches "#login" on ${url}. It has <form id='search' action='/find'>, <form method='post' action='/login'>.`,
    );
    expect(() => page.form('[name=orphan]')).toThrow('No form matches');
    expect(() => parse('<p>', { url }).form()).toThrow(`There is no form on ${url}.`);
  });

  it('clicks the button that is selected, or named by the fields, or none', () => {
    const reset = { url: 'https://example.com/reset', body: 'pw=&do=reset' };
    expect(page.form('[value=reset]').submit()).toMatchObject(reset);
    expect(page.form('section', { submitter: '[value=reset]' }).submit()).toMatchObject(reset);
    expect(page.form('section').submit({ do: 'reset' })).toMatchObject(reset);
    expect(page.form('section', { submitter: null }).submit().body).toBe('pw=');
    expect(() => page.form('section', { submitter: '#go' })).toThrow('of which it has 2, matches "#go"');
  });

  it('shows its fields, and stays as it was after a submission', () => {
    const form = page.form('section');
    form.submit({ pw: 'secret' });
    expect(form.fields).toEqual([
      ['pw', ''],
      ['do', 'in'],
    ]);
    expect(inspect(form)).toBe("Form <form method='post' action='/login'> [ [ 'pw', '' ], [ 'do', 'in' ] ]");
  });
});

describe('filling in', () => {
  it.each([
    ['<input name=a value=1><input name=b value=2>', { a: null, c: [3, 4n] }, 'b=2&c=3&c=4'],
    ['<input type=checkbox name=a value=yes><input name=b>', { a: true }, 'a=yes&b='],
    ['<input type=hidden name=a value=0><input type=checkbox name=a checked>', { a: false }, 'a=0'],
    ['<input type=radio name=a value=true checked><input type=radio name=a value=false>', { a: false }, 'a=false'],
    ['<input type=hidden name=a value=true>', { a: false }, 'a=false'],
    ['<select name=city></select><input name=b>', { city: 'Leeds' }, 'city=Leeds&b='],
    ['<select name=a><option>1</select>', { a: 2 }, 'a=2'],
    ['<input name=a disabled><input name=b>', { a: 'x' }, 'a=x&b='],
    ['<input type=image name=map>', { 'map.x': 10, 'map.y': 20 }, 'map.x=10&map.y=20'],
    [
      '<input name=__proto__ value=1><input name=constructor value=2><button name=toString>',
      {},
      '__proto__=1&constructor=2&toString=',
    ],
    ['<input name=line1><input name=q>', { line2: 'x', p: 1 }, 'line1=&q=&line2=x&p=1'],
  ])('%s', (controls, fields, body) => {
    expect(post(controls).submit(fields).body).toBe(body);
  });

  it.each(['pasword', 'passwrod', 'Password', 'pass_word', 'passwords'])('takes "%s" for a misspelling', (name) => {
    const controls = '<input name=password>';
    expect(() => post(controls).submit({ [name]: 'x' })).toThrow(`no field "${name}". Did you mean "password"?`);
    expect(post(controls, { checkNames: false }).submit({ [name]: 'x' }).body).toBe(`password=&${name}=x`);
    expect(post(controls).submit({ password: 'y', [name]: 'x' }).body).toBe(`password=y&${name}=x`);
  });

  it.each([
    [{ a: undefined }, 'The field "a" must be a string'],
    [{ a: NaN }, 'not NaN'],
    [{ a: { nested: 1 } }, 'The field "a" must be a string'],
    [{ b: true }, 'has 2 boxes called "b"'],
    [new Map(), 'must be an object of values by name'],
    [() => {}, 'must be an object of values by name'],
  ])('refuses %j', (fields, message) => {
    const form = post('<input name=a><input type=checkbox name=b value=1><input type=checkbox name=b value=2>');
    expect(() => form.submit(fields)).toThrow(message);
  });
});

describe('the request', () => {
  it('carries the callback, its data and the origin', () => {
    const callback = () => {};
    const headers = { 'content-type': 'application/x-www-form-urlencoded', origin: 'https://example.com' };
    expect(post('').submit({}, callback, 1)).toMatchObject({ url, body: '', headers, callback, data: 1 });
  });

  it('has the same multipart body each time, whose boundary no value holds', async () => {
    const form = parse('<form method=post enctype=multipart/form-data>', { url }).form();
    expect(form.submit({ a: 'x' }).body).toEqual(form.submit({ a: 'x' }).body);
    const nested = form.submit({ a: 'x' }).body.toString();
    const { body, headers } = form.submit({ a: nested, file: { filename: 'b.bin', content: Uint8Array.of(0, 255) } });
    const received = await new Response(body, { headers }).formData();
    expect(received.get('a')).toBe(nested);
    expect([...new Uint8Array(await received.get('file').arrayBuffer())]).toEqual([0, 255]);
  });

  it('is refused where a browser would send none', () => {
    expect(() => parse('<form action="javascript:go()">', { url }).form().submit()).toThrow(
      'is not an http or https URL',
    );
    expect(() => parse('<form method=dialog>', { url }).form().submit()).toThrow('method="dialog"');
    expect(() => parse('<form action=go>').form().submit()).toThrow('the page has no URL');
  });
});

it('sends no submit button with an ASP.NET postback, unless one is asked for', () => {
  const controls = '<input type=hidden name=__EVENTTARGET><input type=submit name=go value=Go formaction=/search>';
  const page = parse(`<form method=post>${controls}</form>`, { url: 'https://a.test/list' });
  const __EVENTTARGET = 'pager';
  expect(page.form().submit({ __EVENTTARGET })).toMatchObject({ url: page.url, body: '__EVENTTARGET=pager' });
  expect(page.form().submit({ __EVENTTARGET: '' }).body).toBe('__EVENTTARGET=&go=Go');
  expect(page.form().submit({ __EVENTTARGET, go: 'Go' }).body).toBe('__EVENTTARGET=pager&go=Go');
  expect(page.form('[name=go]').submit({ __EVENTTARGET }).body).toBe('__EVENTTARGET=pager&go=Go');
});
