// Seeded makers of small pages, selectors and XPath expressions, over one small vocabulary so that queries often match.

export function makeRandom(seed: number) {
  let state = seed;
  const below = (range: number) => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 8) % range;
  };
  const pick = (choices) => choices[below(choices.length)];
  return {
    below,
    pick,
    /** Calls one of the makers. */
    any: (...makers) => pick(makers)(),
    maybe: (oneIn: number, make) => (below(oneIn) === 0 ? make() : ''),
    some: (least: number, most: number, make) => Array.from({ length: least + below(most - least + 1) }, () => make()),
  };
}

const list = (text: string) => text.trim().split(/\s*\|\s*/);

const TAGS = list('div | div | p | span | a | b | ul | li | section');
const TEXTS = ['x', 'y', ' ', 'x y', ' x  y ', '1', '2', '-3.5', '10', 'é', 'a&amp;b', '\n', 'שלום'];
const ATTRIBUTES = list(`
  class=a | class=b | class="a b" | class="A" | class=" b\ta " | class="&#97; c" | class="" | id=i | id=j | id=I | id=1
  | title=x | title="x y" | title=X-y | title="" | title="a&amp;b" | title=é | href=/x | href="" | lang=en | lang=en-US
  | lang=DE | lang="" | data-n=1 | data-n=2 | data-n=10 | data-n=" 2 " | rel=Next | dir=rtl | dir=auto | dir=LTR
`);
const FORM_TAGS = list(`
  form | fieldset | legend | input | input | input | input | button | select | option | option | optgroup | textarea | div
  | datalist | progress | details | my-tag | output | bdi
`);
const FORM_ATTRIBUTES = list(`
  disabled | required | required | readonly | checked | selected | multiple | open | size=2 | name=n | name=m | id=f
  | placeholder=p | placeholder="" | value="" | value=3 | value=3.5 | value=a@b.c | value=2024-02-30 | value=2024-02-03
  | value=12:30 | value=2020-W53 | value=http://a/ | min=2 | min=4 | max=2 | step=2 | step=any | min=2024-02-04 | max=11:00
  | pattern=\\d | pattern=( | contenteditable | contenteditable=false
`);
const INPUT_TYPES = list(`
  text | hidden | checkbox | radio | radio | RADIO | submit | image | reset | button | number | number | range | email | url
  | date | time | week | month | file | color | bogus
`);
const FOREIGN = list(`
  <svg viewBox="0 0 1 1" class=a><clipPath id=j></clipPath><a xlink:href=/x title=X-y>x</a><a href=/x rel=Next></a></svg>
  | <svg xml:lang=de lang=en><g><foreignObject><p>x</p></foreignObject></g></svg> | <math class=b lang=de><mi>x</mi></math>
`);

/** `flavour` is "plain", "foreign" (with SVG and MathML) or "forms". */
export function makePage({ below, pick, maybe, some }, flavour: string) {
  const isForms = flavour === 'forms';
  let budget = 15 + below(45);
  const node = (depth: number) => {
    if (budget-- < 0 || depth > 6 || below(4) === 0) return below(6) === 0 ? '<!--c-->' : pick(TEXTS);
    if (flavour === 'foreign' && below(6) === 0) return pick(FOREIGN);
    const tag = below(40) === 0 ? 'template' : pick(isForms ? FORM_TAGS : TAGS);
    const type = tag === 'input' || tag === 'button' ? ` type=${pick(INPUT_TYPES)}` : '';
    const attributes = some(0, isForms ? 4 : 3, () => ` ${pick(isForms ? FORM_ATTRIBUTES : ATTRIBUTES)}`).join('');
    if (tag === 'input') return `<input${type}${attributes}>`;
    if (tag === 'textarea') return `<textarea${attributes}>${maybe(2, () => 'x')}</textarea>`;
    const options =
      tag === 'select' ? some(0, 3, () => `<option ${pick(FORM_ATTRIBUTES)}>${maybe(2, () => 'x')}</option>`) : [];
    return `<${tag}${type}${attributes}>${options.join('')}${some(0, 4, () => node(depth + 1)).join('')}</${tag}>`;
  };
  const pragma = maybe(5, () => `<meta http-equiv=Content-Language content=${pick(['de', 'en-GB'])}>`);
  return `${below(4) === 0 ? '' : '<!doctype html>'}${pragma}<body>${some(3, 6, () => node(0)).join('')}`;
}

const POSITIONS = list(
  '1 | 2 | 3 | odd | EVEN | 2n | 2n+1 | 3n - 1 | -n+2 | n+2 | +n | 0n+2 | -2n+5 | 0 | n-1 | -1 | 2N+ 1',
);
const PLAIN_STATES = list(`
  first-child | last-child | only-child | first-of-type | last-of-type | only-of-type | empty | root | scope | link
  | any-link | hover | lang(en) | lang(de) | lang(en-us) | dir(rtl) | dir(ltr)
`);
const FORM_STATES = list(`
  checked | disabled | enabled | required | optional | read-only | read-write | placeholder-shown | default | indeterminate
  | valid | invalid | in-range | out-of-range | open | defined
`);

export function makeStateSelector({ pick }) {
  return `:${pick(FORM_STATES)}`;
}

export function makeSelector({ below, pick, any, maybe, some }) {
  const name = () => pick(['class', 'title', 'id', 'href', '*|href', 'lang', 'data-n', 'DATA-N', 'rel', 'viewBox']);
  const value = () =>
    pick(['a', 'b', 'x', '"x y"', '""', 'X', 'en', '"/x"', 'next', '"a&b"', 'é', '\\78 ', "'1'", 'amp']);
  const comparison = () => `${pick(['=', '~=', '|=', '^=', '$=', '*='])}${value()}${maybe(4, () => ' i')}`;
  const part = (depth: number) =>
    any(
      () => pick(['.a', '.b', '.A', '.\\61', '#i', '#j', '#\\31']),
      () => `[${name()}${below(3) === 0 ? '' : comparison()}]`,
      () => `:${pick(PLAIN_STATES)}`,
      () => `:nth-${pick(['', 'last-'])}${pick(['child', 'of-type'])}(${pick(POSITIONS)})`,
      ...(depth > 2
        ? []
        : [
            () => `:${pick(['is', 'where', 'not', 'not'])}(${selectors(depth + 1, false)})`,
            () => `:has(${selectors(depth + 1, true)})`,
            () =>
              maybe(2, () => `:nth-${pick(['', 'last-'])}child(${pick(POSITIONS)} of ${selectors(depth + 1, false)})`),
          ]),
    );
  const type = () =>
    below(8) === 0 ? pick(['DIV', '*|a', 'svg', 'clipPath', 'foreignObject', 'mi', '|p']) : pick(TAGS);
  const compound = (depth: number) =>
    maybe(2, type) + some(0, below(4) === 0 ? 2 : 1, () => part(depth)).join('') || '*';
  const combinator = () => pick([' ', ' ', ' > ', '>', ' + ', ' ~ ']);
  const complex = (depth: number, mayLead: boolean) =>
    (mayLead ? combinator() : depth === 0 ? maybe(6, () => `:scope${combinator()}`) : '') +
    some(0, 2, () => compound(depth) + combinator()).join('') +
    compound(depth);
  const selectors = (depth: number, mayLead: boolean) =>
    some(1, below(3) === 0 ? 2 : 1, () => complex(depth, mayLead)).join(', ');
  return selectors(0, false);
}

const AXES = list(`
  ancestor | ancestor-or-self | child | descendant | descendant-or-self | following | following-sibling | parent | preceding
  | preceding-sibling | self
`);
const RELATIONS = ['=', '=', '!=', '<', '<=', '>', '>='];

export function makeXPath({ below, pick, any, maybe, some }) {
  const attribute = () => `@${pick(['class', 'title', 'data-n', 'id', '*'])}`;
  const test = () => (below(2) === 0 ? pick(TAGS) : pick(['*', '*', 'node()', 'text()', 'comment()']));
  const predicates = (depth: number) =>
    depth > 2 ? '' : some(0, below(2) * 2, () => `[${predicate(depth + 1)}]`).join('');
  const step = (depth: number) =>
    below(8) === 0 ? pick(['.', '..']) : `${below(3) === 0 ? '' : `${pick(AXES)}::`}${test()}${predicates(depth)}`;
  const steps = (depth: number) => some(0, 1, () => step(depth) + pick(['/', '/', '//'])).join('') + step(depth);
  const path = (depth: number) =>
    pick(depth === 0 ? ['//', '//', '//*/', './/', '', '/*/*/'] : ['', '', '', './/', '//']) +
    steps(depth) +
    maybe(
      5,
      () =>
        `${pick(['/', '//'])}${attribute()}${maybe(3, () => `/${pick(['..', 'ancestor::*[1]', 'preceding::p', 'ancestor::div'])}`)}`,
    );
  const nodes = (depth: number) =>
    depth > 3 || below(3) > 0
      ? depth > 0 && below(3) === 0
        ? pick([attribute(), '.'])
        : path(depth)
      : any(
          () => `(${nodes(depth + 1)} | ${path(depth)})`,
          () => `(${path(depth)})[${predicate(depth + 1)}]${maybe(2, () => `/${step(depth)}`)}`,
          () => `id(${pick(['"i"', '"j i"', '//@id'])})`,
        );
  const literal = () => pick(['"x"', '"y"', '""', '"x y"', '"a"', '"1"', '" "', '"a&b"', '"é"', '"10"']);
  const string = (depth: number) =>
    depth > 3
      ? literal()
      : any(
          literal,
          () =>
            `${pick(['string', 'normalize-space', 'name', 'local-name', 'namespace-uri'])}(${maybe(2, () => nodes(depth + 1))})`,
          () => `${pick(['concat', 'substring-before', 'substring-after'])}(${text(depth + 1)}, ${text(depth + 1)})`,
          () => `substring(${text(depth + 1)}, ${number(depth + 1)}${maybe(2, () => `, ${number(depth + 1)}`)})`,
          () => `translate(${text(depth + 1)}, "xyx ", ${literal()})`,
          () =>
            `string(${any(
              () => boolean(depth + 1),
              () => `count(${nodes(depth + 1)})`,
            )})`,
        );
  const text = (depth: number) => (below(2) === 0 ? nodes(depth) : string(depth));
  const digits = () => pick(['1', '1', '2', '3', '0', '1.5', '.5', '10']);
  const number = (depth: number) =>
    depth > 3
      ? digits()
      : any(
          digits,
          () => (depth === 0 ? digits() : pick(['position()', 'last()'])),
          () => `${pick(['count', 'count', 'sum', 'number', 'string-length'])}(${nodes(depth + 1)})`,
          () => `(${number(depth + 1)} ${pick(['+', '-', '*', 'div', 'mod'])} ${value(depth + 1)})`,
          () => `${pick(['floor', 'ceiling', 'round', '-'])}(${number(depth + 1)})`,
        );
  const boolean = (depth: number) =>
    depth > 3
      ? pick(['true()', 'false()'])
      : any(
          () => `${nodes(depth + 1)} ${pick(RELATIONS)} ${any(literal, digits, () => nodes(depth + 1))}`,
          () => `(${value(depth + 1)}) ${pick(RELATIONS)} (${value(depth + 1)})`,
          () => `${pick(['contains', 'starts-with'])}(${text(depth + 1)}, ${any(literal, () => text(depth + 1))})`,
          () => `${pick(['not', 'boolean'])}(${value(depth + 1)})`,
          () => `(${value(depth + 1)} ${pick(['and', 'or'])} ${value(depth + 1)})`,
        );
  const value = (depth: number) => pick([nodes, nodes, string, number, boolean])(depth);
  const predicate = (depth: number) =>
    any(
      () => pick(['1', '2', 'last()', 'last() - 1', 'position() > 1 and position() <= 3', 'position() mod 2 = 0']),
      () =>
        any(
          () => `position() ${pick(RELATIONS)} ${number(depth + 1)}`,
          () => `${digits()} ${pick(RELATIONS)} position()`,
        ),
      () => nodes(depth),
      () => boolean(depth),
      () => value(depth),
    );
  return below(4) === 0 ? value(0) : nodes(0);
}

/** Drops, repeats or replaces one character, which often makes a query invalid. */
export function damage({ below, pick }, query: string) {
  const at = below(query.length);
  return query.slice(0, at) + pick(['', '', query[at].repeat(2), ...' ,>+*|:.#@/-1='.split('')]) + query.slice(at + 1);
}
