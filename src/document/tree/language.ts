import { asciiLowerCase, words } from '../../util/ascii.js';
import { nearestWhere } from './ancestors.js';
import { Name } from './known-names.js';
import { Namespace, NONE } from './layout.js';
import { perTree } from './per-tree.js';
import { type AttributeId, type NodeId, ROOT } from './records.js';
import type { Tree } from './tree.js';

/** On an HTML element, `xml:lang` is an attribute like any other. */
function xmlLang(tree: Tree, node: NodeId): AttributeId {
  if (!tree.isElement(node) || tree.namespace(node) === Namespace.Html) return NONE;
  return tree.findAttribute(node, tree.names.find('xml:lang'));
}

function anyLang(tree: Tree, node: NodeId): AttributeId {
  const attribute = xmlLang(tree, node);
  const takesLang = tree.isElement(node) && tree.namespace(node) <= Namespace.Svg;
  return attribute === NONE && takesLang ? tree.findAttribute(node, Name.Lang) : attribute;
}

/** HTML: "pragma-set default language". */
export const defaultLanguageOf: (tree: Tree) => string = perTree((tree) => {
  const httpEquiv = tree.names.find('http-equiv');
  let language = '';
  for (let node = ROOT, end = tree.end(ROOT); node < end; node++) {
    if (!tree.isHtml(node, Name.Meta)) continue;
    if (asciiLowerCase(tree.getAttribute(node, httpEquiv) ?? '') !== 'content-language') continue;
    const content = tree.getAttribute(node, Name.Content) ?? '';
    if (!content.includes(',')) language = words(content)[0] ?? language;
  }
  return language;
});

/** Makes a test of a node's language, which `isWanted` gets in lower case, and empty if it is unknown. */
type LanguageTest = (tree: Tree, isWanted: (language: string) => boolean) => (node: NodeId) => boolean;

function testBy(stated: (tree: Tree, node: NodeId) => AttributeId, fallback: (tree: Tree) => string): LanguageTest {
  const nearestStating = nearestWhere((tree, node) => stated(tree, node) !== NONE);
  return (tree, isWanted) => {
    const answers = new Map<NodeId, boolean>();
    return (node) => {
      const holder = nearestStating(tree, node);
      let answer = answers.get(holder);
      if (answer === undefined) {
        const language = holder === NONE ? fallback(tree) : tree.attributeValue(stated(tree, holder));
        answers.set(holder, (answer = isWanted(asciiLowerCase(language))));
      }
      return answer;
    };
  };
}

/** The language as HTML defines it. */
export const languageTest: LanguageTest = testBy(anyLang, defaultLanguageOf);

/** The language as XPath defines it, by `xml:lang` alone. */
export const xmlLanguageTest: LanguageTest = testBy(xmlLang, () => '');
