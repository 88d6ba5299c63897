/** What each element becomes in Markdown. */
import { BLOCKS, HEADINGS, TABLE_PARTS } from '../../html/element-sets.js';
import { isSetApart, isUnread } from '../../page/readable-text.js';
import { byName } from '../../tree/element-type.js';
import { Name } from '../../tree/known-names.js';
import { Namespace } from '../../tree/layout.js';
import { knownName } from '../../tree/name-table.js';
import type { NodeId } from '../../tree/records.js';
import type { Tree } from '../../tree/tree.js';

export const enum Role {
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

const HTML_ROLES = byName<Role>(
  [
    [BLOCKS, Role.Block],
    [TABLE_PARTS, Role.Block],
    [[Name.Body, Name.Dd, Name.Dt, Name.Form, Name.Legend, Name.P, Name.Title], Role.Block],
    [[Name.Head], Role.Unread],
    [[Name.Button, Name.Optgroup, Name.Option, Name.Select, Name.Textarea], Role.Spaced],
    [[Name.Em, Name.I], Role.Emphasis],
    [[Name.Strong, Name.B], Role.Strong],
    [[Name.S, Name.Strike, knownName('del')], Role.Struck],
    [[Name.Code, Name.Tt, knownName('kbd'), knownName('samp')], Role.Code],
    [[Name.A], Role.Link],
    [[Name.Img], Role.Image],
    [[Name.Br], Role.Break],
    [[Name.Sup, Name.Sub], Role.Raised],
    [[Name.Td], Role.Cell],
    [HEADINGS, Role.Heading],
    [[Name.Blockquote], Role.Quote],
    [[Name.Ul, Name.Ol, Name.Menu, Name.Dir], Role.List],
    [[Name.Li], Role.Item],
    [[Name.Pre, Name.Listing, Name.Xmp, Name.Plaintext], Role.CodeBlock],
    [[Name.Hr], Role.Rule],
    [[Name.Table], Role.Table],
  ],
  Role.None,
);

export function roleOf(tree: Tree, element: NodeId): Role {
  const name = tree.nameId(element);
  if (isUnread(tree, element)) return Role.Unread;
  if (tree.namespace(element) === Namespace.Html) return name < HTML_ROLES.length ? HTML_ROLES[name] : Role.None;
  return !isSetApart(tree, element) ? Role.None : tree.isXml ? Role.Block : Role.Spaced;
}
