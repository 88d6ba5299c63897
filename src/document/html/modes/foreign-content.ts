/** HTML: "the rules for parsing tokens in foreign content". */
import { asciiLowerCase } from '../../../util/ascii.js';
import type { Draft } from '../../tree/draft.js';
import { type ElementType, elementType, htmlType, namespaceOfType } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace, NONE } from '../../tree/layout.js';
import type { NodeId } from '../../tree/records.js';
import type { TreeBuilder } from '../builder/tree-builder.js';
import { BREAKOUT, MATHML_TEXT_POINTS, SVG_HTML_POINTS } from '../element-sets.js';
import { type Token, TokenKind } from '../token.js';

const ANNOTATION_XML: ElementType = elementType(Name.AnnotationXml, Namespace.MathMl);

const FONT_ATTRIBUTES: readonly Name[] = [Name.Color, Name.Face, Name.Size];

function isHtmlIntegrationPoint(builder: TreeBuilder, type: ElementType): boolean {
  return (
    SVG_HTML_POINTS.has(type) ||
    (type === ANNOTATION_XML && builder.htmlAnnotations?.has(builder.open.currentNode()) === true)
  );
}

/** HTML: "the tree construction dispatcher". */
export function isForeignToken(builder: TreeBuilder, { kind, name }: Token): boolean {
  const type = builder.adjustedType();
  if (namespaceOfType(type) === Namespace.Html || kind === TokenKind.EndOfFile) return false;
  if (kind !== TokenKind.StartTag && kind !== TokenKind.Text && kind !== TokenKind.Nul) return true;
  if (MATHML_TEXT_POINTS.has(type)) return name === Name.Mglyph || name === Name.Malignmark;
  return !(type === ANNOTATION_XML && name === Name.Svg) && !isHtmlIntegrationPoint(builder, type);
}

/** Whether a tag ends the foreign content that it is in. */
export function breaksOut(draft: Draft, { kind, name, firstAttribute }: Token): boolean {
  if (kind === TokenKind.EndTag) return name === Name.Br || name === Name.P;
  if (name !== Name.Font) return BREAKOUT.has(htmlType(name));
  return FONT_ATTRIBUTES.some((attribute) => draft.findAttributeFrom(firstAttribute, attribute) !== NONE);
}

function holdsHtml(builder: TreeBuilder): boolean {
  const type = builder.open.currentType();
  return (
    namespaceOfType(type) === Namespace.Html || MATHML_TEXT_POINTS.has(type) || isHtmlIntegrationPoint(builder, type)
  );
}

function noteAnnotation(builder: TreeBuilder, annotation: NodeId): void {
  const encoding = asciiLowerCase(builder.draft.getAttribute(annotation, Name.Encoding) ?? '');
  if (encoding === 'text/html' || encoding === 'application/xhtml+xml')
    (builder.htmlAnnotations ??= new Set()).add(annotation);
}

function closeForeignElement({ open }: TreeBuilder, name: Name): boolean {
  const slot = Math.max(
    open.findType(elementType(name, Namespace.Svg)),
    open.findType(elementType(name, Namespace.MathMl)),
  );
  if (slot === 0 || namespaceOfType(open.currentType()) === Namespace.Html || slot < open.bottomOfForeignRun())
    return false;
  open.popThrough(slot);
  return true;
}

/** Gives false if the token must go on to the rules of the insertion mode. */
export function tookForeignToken(builder: TreeBuilder, token: Token): boolean {
  const { kind } = token;
  if (breaksOut(builder.draft, token)) {
    while (!holdsHtml(builder)) builder.open.pop();
    return false;
  }
  if (kind === TokenKind.EndTag) return builder.open.top === 1 || closeForeignElement(builder, token.name);
  if (kind === TokenKind.StartTag) {
    const element = builder.insertForeign(token, namespaceOfType(builder.adjustedType()));
    if (builder.draft.type(element) === ANNOTATION_XML) noteAnnotation(builder, element);
  } else if (kind === TokenKind.Comment) {
    builder.insertComment(token);
  } else if (kind !== TokenKind.Doctype) {
    builder.insertText(token.start, token.end, token.form);
    if (kind === TokenKind.Text) builder.framesetOk &&= builder.isAllWhitespace(token);
  }
  return true;
}
