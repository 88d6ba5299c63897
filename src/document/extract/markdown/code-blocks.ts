import { CELLS } from '../../html/element-sets.js';
import { Name } from '../../tree/known-names.js';
import { NodeKind, NONE } from '../../tree/layout.js';
import { perTree } from '../../tree/per-tree.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { fenceFor } from './escape.js';
import { MarkdownRole, roleOf } from './roles.js';

const LINE_NUMBERS = /(?:^|[\s_-])(?:linenos?|linenodiv|line-?number|line-numbers-rows|gutter|lnt?)(?!\S)/i;
const LINE = /(?:^|\s)(?:code-)?line(?!\S)/;

/** The class names of Prism, highlight.js, GitHub, Sphinx, Pandoc, MediaWiki and SyntaxHighlighter. */
const LANGUAGE_CLASS =
  /(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-|text-)?|mw-highlight-lang-|brush: ?|sourceCode |hljs (?!lang))([\w+#.-]+)/;
/** Others write the name alone, or after a prefix of their own. */
const KNOWN_LANGUAGE =
  /(?:^|\s|(?:src|code)-)(bash|c|cpp|csharp|css|go|html|java|javascript|jsx?|json|kotlin|php|python|ruby|rust|sh|shell|sql|swift|tsx?|typescript|xml|yaml)(?!\S)/;
const LANGUAGE_NAME = /^[\w+#.-]{1,30}$/;
const NO_LANGUAGE = /^(?:none|default|undefined|null|nohighlight|auto|en|[a-z]{2}-[A-Z]{2})$/;
const WRAPPERS_SEARCHED = 3;

export function holdsLineNumbers(tree: Tree, element: NodeId): boolean {
  return LINE_NUMBERS.test(tree.getAttribute(element, Name.Class) ?? '');
}

/** The first text or table in `element` that is no line number, or `NONE`. */
export function firstBeyondNumbers(tree: Tree, element: NodeId): NodeId {
  for (let node = element + 1, end = tree.end(element); node < end; node++) {
    if (tree.kind(node) === NodeKind.Text ? /[^\d\s.:|]/.test(tree.data(node)) : tree.isHtml(node, Name.Table))
      return node;
  }
  return NONE;
}

function isLine(tree: Tree, node: NodeId): boolean {
  return tree.isElement(node) && LINE.test(tree.getAttribute(node, Name.Class) ?? '');
}

function statedLanguage(tree: Tree, element: NodeId): string | null {
  const classes = tree.getAttribute(element, Name.Class) ?? '';
  const language =
    tree.attributeNamed(element, 'data-language') ??
    tree.attributeNamed(element, 'data-lang') ??
    (LANGUAGE_CLASS.exec(classes) ?? KNOWN_LANGUAGE.exec(classes))?.[1] ??
    // As GitHub's Markdown renderer writes it.
    (tree.isHtml(element, Name.Pre) ? tree.getAttribute(element, Name.Lang) : null);
  return language !== null && LANGUAGE_NAME.test(language) && !NO_LANGUAGE.test(language) ? language : null;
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
  /** The last text that ended a line. */
  let lineEnd = block;
  /** The code that was found last, so that the elements around it aren't searched again. */
  let found = block;
  const isGutter = (element: NodeId): boolean => {
    if (element < found && found < tree.end(element)) return false;
    const beyond = firstBeyondNumbers(tree, element);
    if (beyond !== NONE) found = beyond;
    return beyond === NONE;
  };
  for (let node = block + 1, end = tree.end(block); node < end; node++) {
    for (; lineEnds.length > 0 && lineEnds[lineEnds.length - 1] <= node; lineEnds.pop()) owesLineEnd = isMidLine;
    const isElement = tree.isElement(node);
    const role = isElement ? roleOf(tree, node) : MarkdownRole.None;
    const classes = isElement && role !== MarkdownRole.Code ? (tree.getAttribute(node, Name.Class) ?? '') : '';
    const startsLine = classes !== '' && LINE.test(classes);
    // Such a class on the code or on a line only asks for line numbers.
    const isNumber = classes !== '' && !startsLine && LINE_NUMBERS.test(classes) && isGutter(node);
    if (isNumber || role === MarkdownRole.Unread || tree.isHtml(node, Name.Button) || skips(node)) {
      node = tree.end(node) - 1;
    } else if (isElement && CELLS.has(tree.type(node))) {
      if (isMidLine && !owesLineEnd) code += ' ';
    } else if (role >= MarkdownRole.Block) {
      // Highlighters may give each line an element of its own.
      if (isMidLine) code += '\n';
      isMidLine = owesLineEnd = false;
      lineEnds.push(tree.end(node));
    } else if (startsLine) {
      // Only a style sheet breaks lines that touch.
      const previous = tree.previousSibling(node);
      if (lineEnd < previous && isLine(tree, previous)) {
        code += '\n';
        isMidLine = owesLineEnd = false;
      }
    } else if (tree.kind(node) === NodeKind.Text || tree.isHtml(node, Name.Br)) {
      const text = isElement ? '\n' : tree.data(node);
      code += owesLineEnd && (isElement || !text.startsWith('\n')) ? `\n${text}` : text;
      owesLineEnd = false;
      isMidLine = !text.endsWith('\n');
      if (!isMidLine) lineEnd = node;
    }
  }
  if (code.includes('\r')) code = code.replaceAll(/\r\n?/g, '\n');
  return code.endsWith('\n') ? code.slice(0, -1) : code;
}

export function fenced(code: string, language: string): string {
  const fence = fenceFor(code, 3);
  return `${fence}${language}\n${code}\n${fence}`;
}
