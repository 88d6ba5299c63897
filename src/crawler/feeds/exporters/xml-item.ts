import { unicodeEscaped } from '../../../util/printable.js';
import { fieldsOf, isList, type Value } from './fields.js';
import type { Warnings } from './warnings.js';

/** Letters that every edition of XML 1.0 allows in a name: Latin, Greek, Cyrillic, kana, Han and Hangul. */
const LETTER = 'A-Za-z_À-ÖØ-öø-ıĴ-ľŁ-ňŊ-žΑ-ΡΣ-ώА-яЁёぁ-ゔァ-ヺ一-龥가-힣';
const NAME = new RegExp(`^[${LETTER}][${LETTER}ー0-9.-]*$`);

/** XML 1.0 has no way to write these, not even as references. In Unicode mode, only lone surrogates match. */
const FORBIDDEN = /[\0-\x08\v\f\x0e-\x1f\ud800-\udfff\ufffe\uffff]/gu;
/** A parser would turn a raw CR into LF, and in an attribute any raw white space into a space. */
const SPECIAL_IN_TEXT = /[&<>\r\x7f-\x9f]/g;
const SPECIAL_IN_ATTRIBUTE = /[&<>"\t\n\r\x7f-\x9f]/g;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

function reference(char: string): string {
  return ENTITIES[char] ?? `&#${char.charCodeAt(0)};`;
}

function attribute(name: string, value: string): string {
  return ` ${name}="${value.replace(SPECIAL_IN_ATTRIBUTE, reference)}"`;
}

function allowed(text: string): string {
  return text.replace(FORBIDDEN, '\ufffd');
}

/** Where `allowed` had to change the text, an attribute that holds all of it as a JSON string. */
function exactly(name: string, text: string, field: string, warnings: Warnings): string {
  warnings.onField('notXml', field);
  return attribute(name, JSON.stringify(text).replace(FORBIDDEN, unicodeEscaped));
}

function element(tag: string, attributes: string, value: Value, field: string, warnings: Warnings): string {
  if (value === null) return `<${tag}${attributes} nil="true"/>`;
  let content = '';
  if (typeof value === 'string') {
    const text = allowed(value);
    if (text !== value) attributes += exactly('json', value, field, warnings);
    content = text.replace(SPECIAL_IN_TEXT, reference);
  } else if (typeof value !== 'object') {
    content = String(value);
  } else if (isList(value)) {
    for (const member of value) content += element('value', '', member, field, warnings);
  } else {
    for (const name of Object.keys(value)) content += fieldElement(name, value[name], warnings);
  }
  return `<${tag}${attributes}>${content}</${tag}>`;
}

function fieldElement(name: string, value: Value, warnings: Warnings): string {
  if (NAME.test(name)) return element(name, '', value, name, warnings);
  const text = allowed(name);
  const attributes = attribute('name', text) + (text === name ? '' : exactly('name-json', name, name, warnings));
  return element('field', attributes, value, name, warnings);
}

export function xmlOf(item: string, warnings: Warnings): string {
  return element('item', '', fieldsOf(item), '', warnings);
}
