import type { Tree } from './tree.js';

/** An index that is built when first asked for. The tree holds it, so it lives no longer than the page. */
export function perTree<Index>(build: (tree: Tree) => Index): (tree: Tree) => Index {
  return (tree) => {
    const indexes = (tree.indexes ??= new Map());
    let index = indexes.get(build) as Index | undefined;
    if (index === undefined) indexes.set(build, (index = build(tree)));
    return index;
  };
}
