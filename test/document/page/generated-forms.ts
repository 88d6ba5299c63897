import fc from 'fast-check';

const pick = fc.constantFrom;
const joined = (...parts) => fc.tuple(...parts).map((pieces) => pieces.join(''));
const sometimes = (part, oneIn = 4) =>
  fc.oneof({ arbitrary: fc.constant(''), weight: oneIn - 1 }, { arbitrary: part, weight: 1 });
const attribute = (name, value) => value.map((text) => ` ${name}="${text}"`);
const many = (part, maxLength) => fc.array(part, { maxLength, size: 'max' }).map((pieces) => pieces.join(''));

const text = pick(
  '',
  'x',
  'a b',
  ' pad ',
  'é€',
  '日本語',
  'Жук',
  '😀',
  'a&amp;b=c+d',
  '50%',
  "~*'()!",
  'one&#10;two&#13;three&#13;&#10;',
  '&quot;q&quot;',
  'שלום',
  '¥\\',
);
const name = fc.oneof(pick('a', 'b', 'c', 'r', '_charset_', 'x[]'), text);
const common = joined(
  fc.oneof({ arbitrary: attribute('name', name), weight: 9 }, { arbitrary: fc.constant(''), weight: 1 }),
  sometimes(fc.constant(' disabled'), 10),
  sometimes(attribute('form', pick('f', 'g', 'none', '')), 8),
);
const value = fc.oneof({ arbitrary: attribute('value', text), weight: 3 }, { arbitrary: fc.constant(''), weight: 1 });
const action = pick('', ' ', '/to', 'next?keep=é#part', '../up/?a=1', '?', '#top');
const method = pick('post', 'post', 'POST', 'get', 'put', '');
const enctype = pick(
  'multipart/form-data',
  'MULTIPART/form-data',
  'text/plain',
  'application/x-www-form-urlencoded',
  'text/xml',
);
const overrides = joined(
  sometimes(attribute('formaction', action)),
  sometimes(attribute('formmethod', method)),
  sometimes(attribute('formenctype', enctype)),
);
const direction = joined(
  sometimes(fc.constant(' dirname="d"'), 6),
  sometimes(attribute('dir', pick('rtl', 'ltr', 'auto')), 6),
);
const option = joined(
  fc.constant('<option'),
  sometimes(value, 2),
  sometimes(fc.constant(' selected')),
  sometimes(fc.constant(' disabled')),
  fc.constant('>'),
  text,
);
const options = many(fc.oneof(option, option, pick('<optgroup>', '<optgroup disabled>', '</optgroup>', '<hr>')), 5);

const control = fc.oneof(
  joined(
    fc.constant('<input'),
    sometimes(attribute('type', pick('hidden', 'HIDDEN', 'password', 'search', 'tel', 'url', 'file', 'odd')), 2),
    common,
    value,
    direction,
    fc.constant('>'),
  ),
  joined(
    pick('<input type=checkbox', '<input type=radio', '<input type=radio name=r'),
    common,
    value,
    sometimes(fc.constant(' checked'), 2),
    fc.constant('>'),
  ),
  joined(
    pick('<input type=submit', '<input type=image', '<input type=reset', '<input type=button'),
    common,
    value,
    overrides,
    fc.constant('>'),
  ),
  joined(
    pick('<button', '<button type=submit', '<button type=button', '<button type=odd'),
    common,
    value,
    overrides,
    fc.constant('>Go</button>'),
  ),
  joined(
    fc.constant('<select'),
    common,
    pick('', '', ' multiple', ' size=3'),
    fc.constant('>'),
    options,
    fc.constant('</select>'),
  ),
  joined(fc.constant('<textarea'), common, direction, pick('>', '>\n', '>\n\n'), text, fc.constant('</textarea>')),
);

// prettier-ignore
const structure = pick(
  '<fieldset>', '<fieldset disabled>', '</fieldset>', '<legend>', '</legend>', '<div>', '<div dir=rtl>', '</div>', '<p>',
  '<table>', '<tr><td>', '</table>', '</form>', '<form id=g>', '<template>', '</template>', '<datalist>', '</datalist>',
  '<output name=o>1</output>', '<object name=o></object>',
);

export const generatedForm = fc.record({
  encoding: pick('utf-8', 'utf-8', 'windows-1252', 'shift_jis', 'koi8-r', 'gbk', 'euc-kr', 'iso-2022-jp', 'big5'),
  html: joined(
    fc.constant('<!doctype html>'),
    sometimes(fc.constant('<base href="/base/?b=1">')),
    pick('', '', '<div>', '<table>'),
    fc.constant('<form id=f'),
    sometimes(attribute('action', action), 2),
    attribute('method', method),
    sometimes(attribute('enctype', enctype), 2),
    sometimes(attribute('accept-charset', pick('UTF-8', 'odd latin1', 'koi8-r,utf-8', 'utf-16', 'odd', ''))),
    fc.constant('>'),
    many(fc.oneof(control, control, control, structure), 14),
  ),
});
