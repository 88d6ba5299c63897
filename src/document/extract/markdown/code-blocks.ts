import { CELLS } from '../../html/element-sets.js';
import { Name } from '../../tree/known-names.js';
import { NodeKind, NONE } from '../../tree/layout.js';
import { perTree } from '../../tree/per-tree.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { fenceFor } from './escape.js';
import { MarkdownRole, roleOf } from './roles.js';

const LINE_NUMBERS = /(?:^|[\s_-])(?:linenos?|linenodiv|line-?number|line-numbers-rows|gutter|lnt?)(?!\S)/i;

/** The class names of Prism, highlight.js, GitHub, Sphinx, Pandoc, MediaWiki and SyntaxHighlighter. */
const LANGUAGE_CLASS =
  /(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-|text-)?|mw-highlight-lang-|brush: ?|sourceCode |hljs (?!lang))([\w+#.-]+)/;
const LANGUAGE_NAME = /^[\w+#.-]{1,30}$/;
const NO_LANGUAGE = /^(?:none|default|undefined|null|nohighlight|auto)$/;
const WRAPPERS_SEARCHED = 3;

export function holdsLineNumbers(tree: Tree, element: NodeId): boolean {
  return LINE_NUMBERS.test(tree.getAttribute(element, Name.Class) ?? '');
}

function statedLanguage(tree: Tree, element: NodeId): string | null {
  const language =
    tree.attributeNamed(element, 'data-language') ??
    tree.attributeNamed(element, 'data-lang') ??
    LANGUAGE_CLASS.exec(tree.getAttribute(element, Name.Class) ?? '')?.[1];
  return language !== undefined && LANGUAGE_NAME.test(language) && !NO_LANGUAGE.test(language) ? language : null;
}

/** A wrapper speaks for the code only if it holds little else, since `lang-en` on a section is a human language. */
function isWrapper(tree: Tree, element: NodeId): boolean {
  return (
    tree.isHtml(element, Name.Pre) || /highlight|code|language-/i.test(tree.getAttribute(element, Name.Class) ?? '')
  );
}

/** By element, since many blocks may share one. */
const wrapperLanguagesOf = perTree(() => new Map<NodeId, string | null>());

export function languageOf(tree: Tree, block: NodeId): string {
  let inner = tree.firstElementChild(block);
  while (inner !== NONE && !tree.isHtml(inner, Name.Code)) inner = tree.nextElementSibling(inner);
  let language = (inner === NONE ? null : statedLanguage(tree, inner)) ?? statedLanguage(tree, block);
  let outer = tree.parentElement(block);
  for (let level = 0; level < WRAPPERS_SEARCHED && language === null && outer !== NONE; level++) {
    if (tree.isHtml(outer, Name.Body)) break;
    const known = wrapperLanguagesOf(tree);
    if (!known.has(outer)) known.set(outer, isWrapper(tree, outer) ? statedLanguage(tree, outer) : null);
    language = known.get(outer) ?? null;
    outer = tree.parentElement(outer);
  }
  return language ?? '';
}

/** The text of a block of code with its white space, less its last line's end. */
export function codeOf(tree: Tree, block: NodeId, skips: (node: NodeId) => boolean): string {
  const lineEnds: NodeId[] = [];
  let code = '';
  let isMidLine = false;
  let owesLineEnd = false;
  for (let node = block + 1, end = tree.end(block); node < end; node++) {
    for (; lineEnds.length > 0 && lineEnds[lineEnds.length - 1] <= node; lineEnds.pop()) owesLineEnd = isMidLine;
    const isElement = tree.isElement(node);
    const role = isElement ? roleOf(tree, node) : MarkdownRole.None;
    // A class on the <code> itself only asks a script for line numbers.
    const isFurniture =
      role === MarkdownRole.Unread ||
      tree.isHtml(node, Name.Button) ||
      (isElement && role !== MarkdownRole.Code && holdsLineNumbers(tree, node));
    if (isFurniture || skips(node)) {
      node = tree.end(node) - 1;
    } else if (isElement && CELLS.has(tree.type(node))) {
      if (isMidLine && !owesLineEnd) code += ' ';
    } else if (role >= MarkdownRole.Block) {
      // Highlighters may give each line an element of its own.
      owesLineEnd = isMidLine;
      lineEnds.push(tree.end(node));
    } else if (tree.kind(node) === NodeKind.Text || tree.isHtml(node, Name.Br)) {
      const text = isElement ? '\n' : tree.data(node);
      code += owesLineEnd && (isElement || !text.startsWith('\n')) ? `\n${text}` : text;
      owesLineEnd = false;
      isMidLine = !text.endsWith('\n');
    }
  }
  if (code.includes('\r')) code = code.replaceAll(/\r\n?/g, '\n');
  return code.endsWith('\n') ? code.slice(0, -1) : code;
}

export function fenced(code: string, language: string): string {
  const fence = fenceFor(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}
