import { asciiLowerCase, words } from '../model/ascii.js';
import { Name } from '../tree/known-names.js';
import { Namespace, NONE } from '../tree/layout.js';
import type { Matcher } from './matcher.js';
import type { AttributeOperator, AttributeSelector } from './syntax.js';

/** HTML: "case-sensitivity of selectors". */
const CASELESS_VALUES: ReadonlySet<string> = new Set(
  words(`
    accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare defer dir
    direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref noresize
    noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign valuetype vlink
  `),
);

const OPERATORS: Readonly<Record<AttributeOperator, (value: string, wanted: string) => boolean>> = {
  '=': (value, wanted) => value === wanted,
  '~=': (value, wanted) => value.includes(wanted) && words(value).includes(wanted),
  '|=': (value, wanted) => value === wanted || value.startsWith(`${wanted}-`),
  '^=': (value, wanted) => wanted !== '' && value.startsWith(wanted),
  '$=': (value, wanted) => wanted !== '' && value.endsWith(wanted),
  '*=': (value, wanted) => wanted !== '' && value.includes(wanted),
};

/** `#id` and `.class`, which ignore case in quirks mode. */
export function compileIdOrClass(kind: 'id' | 'class', wanted: string): Matcher {
  const compare = OPERATORS[kind === 'id' ? '=' : '~='];
  const lowerWanted = asciiLowerCase(wanted);
  return ({ tree }, element) => {
    const value = tree.getAttribute(element, kind === 'id' ? Name.Id : Name.Class);
    return value !== null && (tree.facts.quirks ? compare(asciiLowerCase(value), lowerWanted) : compare(value, wanted));
  };
}

export function compileAttribute({ name, anyNamespace, comparison }: AttributeSelector): Matcher {
  const lowerName = asciiLowerCase(name);
  const hasValue = (value: string, isHtml: boolean): boolean => {
    if (comparison === null) return true;
    const compare = OPERATORS[comparison.operator];
    const ignoresCase = comparison.flag === 'i' || (comparison.flag === '' && isHtml && CASELESS_VALUES.has(lowerName));
    return ignoresCase
      ? compare(asciiLowerCase(value), asciiLowerCase(comparison.value))
      : compare(value, comparison.value);
  };
  return ({ tree }, element) => {
    const isHtml = tree.namespace(element) === Namespace.Html;
    for (let attribute = tree.firstAttribute(element); attribute !== NONE; attribute = tree.nextAttribute(attribute)) {
      const isNamed = tree.isNamespaced(element, attribute)
        ? anyNamespace && tree.attributeKey(element, attribute) === name
        : tree.attributeName(element, attribute) === (isHtml ? lowerName : name);
      if (isNamed && hasValue(tree.attributeValue(attribute), isHtml)) return true;
    }
    return false;
  };
}
