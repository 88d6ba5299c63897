/** A name or a value in the query that is nearly what the page has. */
import type { Selection } from '../../document/page/selection.js';
import { words } from '../../util/ascii.js';
import { cssName, literal, nearMisses, quoted, withoutHash } from './spelling.js';
import type { QueryHint, FailingStep } from './stop.js';

const MOST_LISTED = 8;
const LONGEST_TEXT = 300;

function classesOf(elements: readonly Selection[]): string[] {
  return elements.flatMap(({ attrs }) => words(attrs.class ?? '').filter((name) => name !== ''));
}

function valuesOf(elements: readonly Selection[], name: string): string[] {
  return elements.flatMap(({ attrs }) => (Object.hasOwn(attrs, name) ? [attrs[name]] : []));
}

function likeness(what: string, wanted: string, found: string): string {
  return wanted.toLowerCase() === found.toLowerCase()
    ? `The page writes the ${what} as ${quoted(found)}, and case matters.`
    : `The page has a similar ${what}, ${quoted(found)}.`;
}

/** For a value that nothing is like: what is there instead. */
function listing(lead: string, values: readonly string[]): QueryHint[] {
  const distinct = [...new Set(values)].filter((value) => value !== '');
  if (distinct.length === 0) return [];
  const rest = distinct.length > MOST_LISTED ? ` and ${distinct.length - MOST_LISTED} more` : '';
  return [
    { message: `What was found so far ${lead} ${distinct.slice(0, MOST_LISTED).map(quoted).join(', ')}${rest}.` },
  ];
}

function classTest({ isCss }: FailingStep, name: string): string {
  return isCss ? `.${cssName(name)}` : `[has-class(${literal(name)})]`;
}

/** Near misses where the step looked, or failing that anywhere on the page. */
function nearNames(
  stop: FailingStep,
  what: string,
  wanted: string,
  namesOf: (elements: readonly Selection[]) => string[],
  write: (name: string) => string,
): QueryHint[] {
  const here = nearMisses(wanted, namesOf(stop.candidates)).flatMap((name) =>
    stop.mendedBy({ text: write(name) }, likeness(what, wanted, name)),
  );
  if (here.length > 0) return here;
  const everywhere = namesOf([...stop.page.css('*')]);
  if (everywhere.includes(wanted)) return [];
  return nearMisses(wanted, everywhere).map((name) => ({
    message: `Elsewhere on the page is a similar ${what}, ${quoted(name)}.`,
  }));
}

function classHints(stop: FailingStep, name: string): QueryHint[] {
  const stem = withoutHash(name);
  const byStem = stop.isCss ? `[class*=${literal(stem)}]` : `[contains(@class, ${literal(stem)})]`;
  const isRebuilt = stem !== name && classesOf(stop.candidates).some((other) => withoutHash(other) === stem);
  return [
    ...(isRebuilt
      ? stop.mendedBy({ text: byStem }, `The end of ${quoted(name)} looks generated, and has changed.`)
      : []),
    ...stop.mendedBy(
      { text: stop.isCss ? `#${cssName(name)}` : `[@id=${literal(name)}]` },
      `${quoted(name)} is an id here, and not a class.`,
    ),
    ...nearNames(stop, 'class', name, classesOf, (near) => classTest(stop, near)),
  ];
}

function idHints(stop: FailingStep, name: string): QueryHint[] {
  const write = (id: string): string => (stop.isCss ? `#${cssName(id)}` : `[@id=${literal(id)}]`);
  return [
    ...stop.mendedBy({ text: classTest(stop, name) }, `${quoted(name)} is a class here, and not an id.`),
    ...nearNames(stop, 'id', name, (elements) => valuesOf(elements, 'id'), write),
  ];
}

function tagHints(stop: FailingStep, name: string): QueryHint[] {
  const asClass = `${stop.isCss ? '' : '*'}${classTest(stop, name)}`;
  const tagsOf = (elements: readonly Selection[]): string[] => elements.flatMap(({ tag }) => tag ?? []);
  return [
    ...stop.mendedBy({ text: asClass }, `${quoted(name)} is a class here, and not a tag.`),
    ...(stop.isCss
      ? stop.mendedBy({ text: `#${cssName(name)}` }, `${quoted(name)} is an id here, and not a tag.`)
      : []),
    ...nearNames(stop, 'tag', name, tagsOf, (tag) => (stop.isCss ? cssName(tag) : tag)),
  ];
}

function attributeNameHints(stop: FailingStep, name: string): QueryHint[] {
  const names = [...new Set(stop.candidates.flatMap(({ attrs }) => Object.keys(attrs)))];
  const at = stop.step.text.lastIndexOf(name, stop.step.text.search(/=|,|$/));
  const near = nearMisses(name, names).flatMap((other) =>
    stop.mendedBy(
      { text: stop.step.text.slice(0, at) + other + stop.step.text.slice(at + name.length) },
      likeness('attribute', name, other),
    ),
  );
  if (near.length > 0 || names.length > MOST_LISTED || names.includes(name) || stop.previous === undefined) return near;
  return [
    { message: `What was found so far has ${names.length === 0 ? 'no attributes' : `only ${names.join(', ')}`}.` },
  ];
}

function attributeValueHints(stop: FailingStep, name: string, value: string): QueryHint[] {
  const { isCss, candidates } = stop;
  const key = name.toLowerCase();
  if (key === 'id') return idHints(stop, value);
  if (key === 'class') {
    const text = words(value).map((each) => classTest(stop, each));
    const among = stop.mendedBy({ text: text.join('') }, 'The test is on the whole class attribute, which holds more.');
    if (among.length > 0) return among;
    if (text.length === 1) return classHints(stop, value.trim());
  }
  const values = valuesOf(candidates, key);
  if (values.length === 0) return attributeNameHints(stop, name);
  const hints = nearMisses(value, values).flatMap((near) =>
    stop.mendedBy({ text: `[${isCss ? '' : '@'}${name}=${literal(near)}]` }, likeness(key, value, near)),
  );
  return hints.length > 0 ? hints : listing(`has the ${key}`, values);
}

function textHints(stop: FailingStep, value: string): QueryHint[] {
  const isEquality = /^\[[^"']*=/.test(stop.step.text);
  const write = (text: string): string => {
    if (stop.isCss) return `:contains(${literal(text)})`;
    return isEquality ? `[normalize-space() = ${literal(text)}]` : `[contains(normalize-space(), ${literal(text)})]`;
  };
  const message = 'The text is there, but with other white space, or in more than one text node.';
  const spaced = stop.isCss ? [] : stop.mendedBy({ text: write(value) }, message);
  if (spaced.length > 0) return spaced;
  const texts = stop.candidates
    .slice(0, 2000)
    .map((element) => element.xpath(stop.isCss ? 'string()' : 'normalize-space()').get() ?? '')
    .filter((text) => text.length <= LONGEST_TEXT)
    .map((text) => (stop.isCss ? text.trim() : text));
  const hints = nearMisses(value, texts).flatMap((near) =>
    stop.mendedBy({ text: write(near) }, likeness('text', value, near)),
  );
  // A step that moves was tried on elements of every kind, whose texts tell nothing.
  return hints.length > 0 || stop.moves ? hints : listing('reads', texts);
}

export function nameHints(stop: FailingStep): QueryHint[] {
  const { test } = stop.step;
  switch (test.kind) {
    case 'class':
      return classHints(stop, test.name);
    case 'id':
      return idHints(stop, test.name);
    case 'tag':
      return tagHints(stop, test.name);
    case 'attribute-value-of':
      return attributeNameHints(stop, test.name);
    case 'attribute':
      return test.value === undefined
        ? attributeNameHints(stop, test.name)
        : attributeValueHints(stop, test.name, test.value);
    case 'contains':
      return textHints(stop, test.value);
    default:
      return [];
  }
}
