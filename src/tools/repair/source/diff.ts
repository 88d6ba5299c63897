import { relative, sep } from 'node:path';
import { groupBy } from '../../../util/group-by.js';
import { countLines } from './literals.js';
import type { SourceEdit, SpiderFiles } from './spider-files.js';

/** The edits as a unified diff with no context. Paths are relative to `root`. */
export function writeDiff(source: SpiderFiles, edits: readonly SourceEdit[], root: string): string {
  const lines: string[] = [];
  const edited = source.edit(edits);
  for (const [file, own] of groupBy(
    edits.toSorted((a, b) => a.start - b.start),
    (edit) => edit.file,
  )) {
    const path = relative(root, file).replaceAll(sep, '/');
    const content = source.contents.get(file) ?? Buffer.alloc(0);
    const [before, after] = [content, edited.get(file)].map((each) =>
      String(each)
        .replace(/^\ufeff/, '')
        .split(/\r?\n/),
    );
    const hunks: { first: number; last: number; removed: number }[] = [];
    for (const { start, end } of own) {
      const [first, last] = [countLines(content, start), countLines(content, end)];
      const open = hunks.at(-1);
      if (open === undefined || open.last < first - 1) hunks.push({ first, last, removed: last - first });
      else Object.assign(open, { last, removed: open.removed + last - first });
    }
    lines.push(`--- a/${path}`, `+++ b/${path}`);
    let shift = 0;
    for (const { first, last, removed } of hunks) {
      const [old, now] = [before.slice(first - 1, last), after.slice(first - 1 - shift, last - shift - removed)];
      lines.push(
        `@@ -${first},${old.length} +${first - shift},${now.length} @@`,
        ...old.map((line) => `-${line}`),
        ...now.map((line) => `+${line}`),
      );
      shift += removed;
    }
  }
  return lines.join('\n');
}
