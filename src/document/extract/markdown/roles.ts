/** What each element becomes in Markdown. */
import { BLOCKS, HEADINGS, TABLE_PARTS } from '../../html/element-sets.js';
import { isSetApart, isUnread } from '../../page/readable-text.js';
import { byName } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace } from '../../tree/layout.js';
import { knownName } from '../../tree/name-table.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';

export const enum MarkdownRole {
  /** Only its content counts. */
  None,
  Unread,
  /** Inline, with a space on each side. */
  Spaced,
  Emphasis,
  Strong,
  Struck,
  Code,
  Link,
  Image,
  Break,
  /** A superscript or a subscript. */
  Raised,
  // The roles from here on end the paragraph.
  Block,
  Cell,
  Heading,
  Quote,
  List,
  Item,
  CodeBlock,
  Rule,
  Table,
}

const HTML_ROLES = byName<MarkdownRole>(
  [
    [BLOCKS, MarkdownRole.Block],
    [TABLE_PARTS, MarkdownRole.Block],
    [[Name.Body, Name.Dd, Name.Dt, Name.Form, Name.Legend, Name.P, Name.Title], MarkdownRole.Block],
    [[Name.Head], MarkdownRole.Unread],
    [[Name.Button, Name.Optgroup, Name.Option, Name.Select, Name.Textarea], MarkdownRole.Spaced],
    [[Name.Em, Name.I], MarkdownRole.Emphasis],
    [[Name.Strong, Name.B], MarkdownRole.Strong],
    [[Name.S, Name.Strike, knownName('del')], MarkdownRole.Struck],
    [[Name.Code, Name.Tt, knownName('kbd'), knownName('samp')], MarkdownRole.Code],
    [[Name.A], MarkdownRole.Link],
    [[Name.Img], MarkdownRole.Image],
    [[Name.Br], MarkdownRole.Break],
    [[Name.Sup, Name.Sub], MarkdownRole.Raised],
    [[Name.Td], MarkdownRole.Cell],
    [HEADINGS, MarkdownRole.Heading],
    [[Name.Blockquote], MarkdownRole.Quote],
    [[Name.Ul, Name.Ol, Name.Menu, Name.Dir], MarkdownRole.List],
    [[Name.Li], MarkdownRole.Item],
    [[Name.Pre, Name.Listing, Name.Xmp, Name.Plaintext], MarkdownRole.CodeBlock],
    [[Name.Hr], MarkdownRole.Rule],
    [[Name.Table], MarkdownRole.Table],
  ],
  MarkdownRole.None,
);

export function roleOf(tree: Tree, element: NodeId): MarkdownRole {
  const name = tree.nameId(element);
  if (isUnread(tree, element)) return MarkdownRole.Unread;
  if (tree.namespace(element) === Namespace.Html)
    return name < HTML_ROLES.length ? HTML_ROLES[name] : MarkdownRole.None;
  return !isSetApart(tree, element) ? MarkdownRole.None : tree.isXml ? MarkdownRole.Block : MarkdownRole.Spaced;
}
