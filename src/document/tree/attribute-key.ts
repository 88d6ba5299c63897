import { asciiLowerCase } from '../../util/ascii.js';
import { isNamespacedAttribute } from './foreign-names.js';
import { Name } from './known-names.js';
import { Namespace, NONE } from './layout.js';
import { attributeRef, type NodeRef } from './node-ref.js';
import type { AttributeId, NodeId } from './records.js';
import type { Tree } from './tree.js';

/** An attribute's name as `::attr()` and XPath take it. In HTML it ignores case, and `href` also finds `xlink:href`. */
export class AttributeKey {
  private readonly name: Name;
  private readonly prefixedName: Name = Name.None;

  constructor(
    private readonly tree: Tree,
    name: string,
  ) {
    const spelling = tree.isXml ? name : asciiLowerCase(name);
    this.name = tree.names.find(spelling);
    const prefixed = tree.isXml ? undefined : [`xlink:${spelling}`, `xml:${spelling}`].find(isNamespacedAttribute);
    if (prefixed !== undefined) this.prefixedName = tree.names.find(prefixed);
  }

  /** Appends the element's attributes of this name, of which there are at most two. */
  collect(element: NodeId, found: NodeRef[]): void {
    const plain = this.tree.findAttribute(element, this.name);
    const prefixed = this.findPrefixed(element);
    if (prefixed !== NONE && prefixed < plain) found.push(attributeRef(this.tree, element, prefixed));
    if (plain !== NONE) found.push(attributeRef(this.tree, element, plain));
    if (prefixed > plain) found.push(attributeRef(this.tree, element, prefixed));
  }

  /** The element's first attribute of this name, or `NONE`. */
  first(element: NodeId): AttributeId {
    const plain = this.tree.findAttribute(element, this.name);
    const prefixed = this.findPrefixed(element);
    return prefixed !== NONE && (plain === NONE || prefixed < plain) ? prefixed : plain;
  }

  /** Whether any of the element's attributes of this name passes. */
  some(element: NodeId, check: (attribute: NodeRef) => boolean): boolean {
    const { tree } = this;
    const plain = tree.findAttribute(element, this.name);
    if (plain !== NONE && check(attributeRef(tree, element, plain))) return true;
    const prefixed = this.findPrefixed(element);
    return prefixed !== NONE && check(attributeRef(tree, element, prefixed));
  }

  private findPrefixed(element: NodeId): AttributeId {
    if (this.prefixedName === Name.None || this.tree.namespace(element) === Namespace.Html) return NONE;
    return this.tree.findAttribute(element, this.prefixedName);
  }
}
