import { expect, it } from 'vitest';
import { keepOnly, selectCss } from '../../../src/document/css/select.js';
import { innerHtml, outerHtml } from '../../../src/document/html/serializer.js';
import { parse } from '../../../src/document/page/page.js';
import { formOwner } from '../../../src/document/tree/form-controls.js';
import { outermost } from '../../../src/document/tree/node-ref.js';
import { makePage, makeRandom } from '../queries/generate.js';

it('keeps the outermost matches exactly as the full tree has them', () => {
  for (let seed = 0; seed < 300; seed++) {
    const random = makeRandom(seed);
    const { tree } = parse(`${makePage(random, 'foreign')}<p>joined</x>text<template><template>deep`);
    const query = random.pick(['p', 'div, a', '.a', 'svg, template', 'body', 'none']);
    const matches = outermost(tree, selectCss(tree, [0], query));
    expect(innerHtml(keepOnly(tree, query), 0)).toBe(matches.map((node) => outerHtml(tree, node)).join(''));
  }
});

it('keeps the form that the parser gave a control', () => {
  const tree = keepOnly(parse('<p>before</p><table><form><tr><td><input></table>').tree, 'table');
  const [form, input] = selectCss(tree, [0], 'form, input');
  expect(formOwner(tree, input)).toBe(form);
});
