/** The elements that are never content, whatever a model would make of them. */
import { TypeSet } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, NodeKind, NONE } from '../../tree/layout.js';
import { knownName } from '../../tree/name-table.js';
import { type NodeId, ROOT } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';
import { holdsLineNumbers } from '../markdown/code-blocks.js';
import { Hiding } from './markup.js';

// prettier-ignore
const NO_TEXT = TypeSet.of([
  Name.Head, Name.Title, Name.Script, Name.Style, Name.Iframe, Name.Noembed, Name.Noframes, Name.Select, Name.Datalist,
  Name.Textarea, Name.Rp, Name.Rt, knownName('audio'), knownName('video'), knownName('canvas'),
]).with(TypeSet.of([Name.Svg], Namespace.Svg)).with(TypeSet.of([Name.AnnotationXml], Namespace.MathMl));

const CONTENT = TypeSet.of([Name.H1, Name.Main, Name.Article]);

/** The text of the link that documentation generators put beside each heading. */
const PERMALINK = /^\s*[#¶§\uf0c1\u{1f517}]\s*$/u;

/** In nodes. The footer of a post, which may name its author, is smaller. */
const MIN_SITE_FOOTER = 150;
const MAX_PHRASE = 8;

export class UnreadElements {
  private readonly annotation: Name;
  /** Nothing inside a frame that is read is searched again, which keeps nested ones linear. */
  private readUpTo: NodeId = ROOT;
  /** The same for what looked like line numbers, and was code. */
  private codeUpTo: NodeId = ROOT;

  constructor(
    private readonly tree: Tree,
    private readonly setApart: TypeSet,
  ) {
    this.annotation = tree.names.find('annotation');
  }

  hasNoText(element: NodeId, name: Name): boolean {
    const { tree } = this;
    return (
      NO_TEXT.has(tree.type(element)) || name === this.annotation || (name === Name.Noscript && tree.facts.scripting)
    );
  }

  /** A `<nav>` or a `<footer>` whose end tag is missing holds what comes after it too, and so is read. */
  isSiteFrame(element: NodeId, name: Name): boolean {
    const { tree } = this;
    const end = tree.end(element);
    if (name !== Name.Nav && (name !== Name.Footer || end - element < MIN_SITE_FOOTER)) return false;
    if (element < this.readUpTo) return false;
    let links = 0;
    let prose = 0;
    for (let node = element; node < end; node++) {
      if (tree.isHtml(node, Name.A)) links++;
      else if (tree.isHtml(node, Name.P)) prose++;
      else if (tree.isElement(node) && CONTENT.has(tree.type(node))) prose = Infinity;
    }
    const mayBeUnclosed = name === Name.Nav && end === tree.end(ROOT);
    if (2 * prose <= links && !mayBeUnclosed) return true;
    this.readUpTo = end;
    return false;
  }

  /** A hidden block may be a tab or a folded answer, which is for the model to judge. A hidden phrase is noise. */
  staysHidden(element: NodeId, hiding: Hiding): boolean {
    const { tree } = this;
    // A script that is to show an element needs some other attribute to find it by.
    const isBare = hiding === Hiding.Hidden && tree.nextAttribute(tree.firstAttribute(element)) === NONE;
    if (isBare && !tree.isHtml(element, Name.Body) && tree.parent(element) !== ROOT) return true;
    const end = tree.end(element);
    if (end - element > MAX_PHRASE) return false;
    for (let node = element; node < end; node++) {
      if (tree.isElement(node) && this.setApart.has(tree.type(node))) return false;
    }
    return true;
  }

  /** The line numbers beside or inside a block of code. */
  isGutter(element: NodeId): boolean {
    const { tree } = this;
    if (element < this.codeUpTo || !holdsLineNumbers(tree, element)) return false;
    for (let node = element + 1, end = tree.end(element); node < end; node++) {
      if (tree.kind(node) !== NodeKind.Text || !/[^\d\s]/.test(tree.data(node))) continue;
      this.codeUpTo = node;
      return false;
    }
    return true;
  }

  isPermalink(link: NodeId): boolean {
    return this.tree.end(link) - link <= 3 && PERMALINK.test(this.tree.textContent(link));
  }
}
