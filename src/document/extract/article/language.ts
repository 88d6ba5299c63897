import { firstWithin } from '../../page/elements.js';
import { Name } from '../../tree/known-names.js';
import { defaultLanguageOf } from '../../tree/language.js';
import { NONE } from '../../tree/layout.js';
import { ROOT } from '../../tree/records.js';
import type { Survey } from './survey.js';

const LANGUAGE_TAG = /^[a-z]{2,3}(?:[-_][a-z\d]{2,8}){0,4}$/i;

/** A BCP 47 tag in its usual case, or `null`. A template's placeholder and a list of languages are no answer. */
function toTag(written: string): string | null {
  if (!LANGUAGE_TAG.test(written.trim())) return null;
  const [language, ...rest] = written.trim().toLowerCase().split(/[-_]/);
  const recase = (part: string): string =>
    part.length === 2 ? part.toUpperCase() : part.length === 4 ? part[0].toUpperCase() + part.slice(1) : part;
  return language === 'und' ? null : [language, ...rest.map(recase)].join('-');
}

/** The `lang` nearest to most of the content, which a translated article in a site's frame has of its own. */
function* declaredLanguages(
  { layout: { tree }, outline, declared }: Survey,
  chosen: readonly number[],
): Generator<string> {
  const [first, last] = [chosen.at(0) ?? 0, chosen.at(-1) ?? outline.blocks.length];
  const around = outline.boxes.filter((box) => box.parent !== null && box.first <= first && last < box.end);
  const nodes = [...around.map(({ node }) => node).reverse(), firstWithin(tree, [ROOT], Name.Html)];
  for (const node of nodes.filter((one) => one !== NONE && !tree.isHtml(one, Name.Pre))) {
    yield tree.getAttribute(node, Name.Lang) ?? tree.attributeNamed(node, 'xml:lang') ?? '';
  }
  yield defaultLanguageOf(tree);
  yield declared.meta('og:locale', 'language', 'dc.language');
  yield declared.property('inLanguage');
}

export function readLanguage(survey: Survey, chosen: readonly number[], header: string = ''): string | null {
  for (const written of declaredLanguages(survey, chosen)) {
    const tag = toTag(written);
    if (tag !== null) return tag;
  }
  return toTag(header);
}
