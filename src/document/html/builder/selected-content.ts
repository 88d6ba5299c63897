/** HTML: `<selectedcontent>` shows a copy of its select's selected option. The copies are made once, at the end. */
import type { Draft } from '../../tree/draft.js';
import { Name } from '../../tree/known-names.js';
import { NONE } from '../../tree/layout.js';
import { type NodeId, ROOT } from '../../tree/records.js';

interface Select {
  readonly isListBox: boolean;
  readonly isNested: boolean;
  readonly targets: NodeId[];
  selected: NodeId;
}

/** What an element's ancestors mean for it. */
interface Surroundings {
  readonly select: Select | undefined;
  /** Whether an `<option>` here is one of the select's, and whether a `<selectedcontent>` here works. */
  readonly takesOptions: boolean;
  readonly takesTargets: boolean;
  readonly group: NodeId;
}

function describeSelect(draft: Draft, select: NodeId, around: Surroundings): Select | undefined {
  if (draft.hasAttribute(select, Name.Multiple)) return undefined;
  const isListBox = Number.parseInt(draft.getAttribute(select, Name.Size) ?? '', 10) > 1;
  return { isListBox, isNested: around.select !== undefined || !around.takesTargets, targets: [], selected: NONE };
}

/** HTML: "the selectedness setting algorithm", an option at a time. */
function considerOption(draft: Draft, option: NodeId, select: Select, group: NodeId): void {
  const isDisabled =
    draft.hasAttribute(option, Name.Disabled) || (group !== NONE && draft.hasAttribute(group, Name.Disabled));
  const isDefault = select.selected === NONE && !select.isListBox && !isDisabled;
  if (isDefault || draft.hasAttribute(option, Name.Selected)) select.selected = option;
}

/** Notes `element` in its select, and gives the surroundings of its children. */
function visit(draft: Draft, element: NodeId, around: Surroundings, selects: Select[]): Surroundings {
  if (draft.isHtml(element, Name.Select)) {
    const select = describeSelect(draft, element, around);
    if (select !== undefined && !select.isNested) selects.push(select);
    return { select, takesOptions: true, takesTargets: select !== undefined && !select.isNested, group: NONE };
  }
  if (draft.isHtml(element, Name.Option)) {
    if (around.select !== undefined && around.takesOptions) considerOption(draft, element, around.select, around.group);
    return { ...around, takesOptions: false, takesTargets: false };
  }
  if (draft.isHtml(element, Name.SelectedContent)) {
    if (around.takesTargets) around.select?.targets.push(element);
    return { ...around, takesOptions: false, takesTargets: false };
  }
  if (draft.isHtml(element, Name.Optgroup)) {
    return { ...around, takesOptions: around.takesOptions && around.group === NONE, group: element };
  }
  return draft.isHtml(element, Name.Datalist) ? { ...around, takesOptions: false } : around;
}

function findSelects(draft: Draft): Select[] {
  const selects: Select[] = [];
  const outside: Surroundings = { select: undefined, takesOptions: false, takesTargets: true, group: NONE };
  const pending: [NodeId, Surroundings][] = [[ROOT, outside]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const [node, around] = next;
    if (node === NONE) continue;
    pending.push(
      [draft.nextSibling(node), around],
      [draft.templateContent(node), outside],
      [draft.firstChild(node), visit(draft, node, around, selects)],
    );
  }
  return selects;
}

function copyChildren(draft: Draft, from: NodeId, to: NodeId): void {
  const pending: [NodeId, NodeId][] = [[from, to]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    for (let child = draft.firstChild(next[0]); child !== NONE; child = draft.nextSibling(child)) {
      const copy = draft.addCopy(next[1], child);
      const content = draft.templateContent(child);
      pending.push(content === NONE ? [child, copy] : [content, draft.addTemplateContent(copy)]);
    }
  }
}

export function fillSelectedContent(draft: Draft): void {
  for (const { targets, selected } of findSelects(draft)) {
    if (selected === NONE) continue;
    for (const target of targets) {
      const own: NodeId[] = [];
      for (let child = draft.firstChild(target); child !== NONE; child = draft.nextSibling(child)) own.push(child);
      for (const child of own) draft.detach(child);
      copyChildren(draft, selected, target);
      // An element that comes after the option is filled as it opens, and its own children are parsed after that.
      if (target > selected) for (const child of own) draft.move(child, target, NONE);
    }
  }
}
