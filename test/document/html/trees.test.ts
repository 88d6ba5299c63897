import { describe, expect, it } from 'vitest';
import { parseHtml } from '../../../src/document/html/parser.js';
import { innerHtml } from '../../../src/document/html/serializer.js';
import { Name } from '../../../src/document/tree/known-names.js';
import { Source } from '../../../src/document/tree/source.js';
import { parse } from '../../../src/index.js';

describe.each(['simd', 'plain'] as const)('on the %s path', (scanPath) => {
  const treeOf = (html) => parseHtml(Source.fromString(html), { scanPath });
  const rewritten = (html) => innerHtml(treeOf(html), 0).replace('<html><head></head>', '').replace('</html>', '');

  it.each([
    [
      'keeps a late comment before the frameset that replaces the body',
      '</body><!--c--><frameset>',
      '<!--c--><frameset></frameset>',
    ],
    [
      'opens no second link for the newline that ends a file',
      '<div><a></div></body>\n',
      '<body><div><a></a></div>\n</body>',
    ],
    [
      'keeps a form in a table in a template',
      '<form><template><table><form>',
      '<body><form><template><table><form></form></table></template></form></body>',
    ],
    [
      'leaves the table modes alone after a cell that has no row',
      '<body><template><td></td>x<div>y</div></template>',
      '<body><template><td></td>x<div>y</div></template></body>',
    ],
    [
      'fills selectedcontent inside a template',
      '<body><template><select><selectedcontent>a</selectedcontent><option>x',
      '<body><template><select><selectedcontent>x</selectedcontent><option>x</option></select></template></body>',
    ],
    [
      'escapes < and > in attributes',
      '<p title="<a>&quot;\u00a0">',
      '<body><p title="&lt;a&gt;&quot;&nbsp;"></p></body>',
    ],
    [
      'lets a frameset replace an implied body after a template in the head',
      '<template></template><p><frameset>',
      '<html><head><template></template></head><frameset></frameset>',
    ],
    ['joins text across dropped tags without making a reference of it', 'a&am</x>p;', '<body>a&amp;amp;</body>'],
    ['keeps half a surrogate pair', '<p id="\ud800">\udc00😀', '<body><p id="\ud800">\udc00😀</p></body>'],
  ])('%s', (_, html, wanted) => {
    expect(rewritten(html)).toBe(wanted);
  });

  it('ties a fieldset to the form that is open, though it is no longer inside it', () => {
    const tree = treeOf('<body><div><form></div><fieldset>');
    const [form, fieldset] = [Name.Form, Name.Fieldset].map((name) =>
      Array.from({ length: tree.size }).findIndex((_, node) => tree.isHtml(node, name)),
    );
    expect(tree.parsedForm(fieldset)).toBe(form);
  });
});

it('keeps a tree valid while later pages are parsed', () => {
  const first = parse('<p id=one data-own=1>first').css('p');
  parse('<div data-other=2>second</div>'.repeat(5000)).css('div');
  expect(first.get()).toBe('<p id="one" data-own="1">first</p>');
});

it('reads bytes that lie in the middle of a larger buffer', () => {
  const bytes = new TextEncoder().encode('<b>before</b><p>é</p><b>after</b>');
  expect(parse(bytes.subarray(13, 22)).get('body')).toBe('<body><p>é</p></body>');
});

it('takes <noscript> as text only when scripting is on', () => {
  const html = '<body><noscript><img src=a></noscript>';
  expect([false, true].map((scripting) => parse(html, { scripting }).css('img').length)).toEqual([1, 0]);
});
