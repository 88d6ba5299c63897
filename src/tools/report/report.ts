/** A diff as one HTML page, with no script and nothing to load. */
import type { Whereabouts } from '../../crawler/replay/diff/changes.js';
import type { FieldDiff, RunDiff } from '../../crawler/replay/diff/diff.js';
import type { MissingRequest, RunFacts } from '../../crawler/replay/runs.js';
import { count, formatCount, percentOf, utcTime, visible } from '../../util/printable.js';
import { type SafeHtml, markup, REPORT_STYLE } from './html.js';
import * as words from './wording.js';

const VALUE_LENGTH = 400;
export const MISSING_SHOWN = 200;

/** Stored URLs are http or https. Checked all the same, since a link is the one thing here that could run a script. */
function link(url: string): SafeHtml {
  return /^https?:\/\//.test(url) ? markup`<a href="${url}" rel="noreferrer">${url}</a>` : markup`${url}`;
}

function whereCell(where: Whereabouts): SafeHtml {
  const { key, url } = where;
  const label = key === null ? '' : markup`<b>${words.excerpt(key, 80)}</b> `;
  return markup`<td>${label}${link(url)}<small>${words.pageLabelOf(where)}</small></td>`;
}

function table(headings: readonly string[], rows: readonly SafeHtml[]): SafeHtml {
  const head = headings.map((heading) => markup`<th>${heading}</th>`);
  return markup`<table><thead><tr>${head}</tr></thead><tbody>${rows.map((row) => markup`<tr>${row}</tr>`)}</tbody></table>`;
}

function bar(side: 'before' | 'after', filled: number, { items }: RunFacts): SafeHtml {
  const percent = percentOf(filled, items);
  const title = `${side}: ${formatCount(filled)} of ${count(items, 'item')}`;
  return markup`<div class="fill ${side}" title="${title}"><span class="bar"><i style="width: ${percent}"></i></span>${percent} ${side}</div>`;
}

function fillRates({ fields, before, after }: RunDiff): SafeHtml {
  const rows = fields.map((field) => {
    const bars = [bar('before', field.filledBefore, before), bar('after', field.filledAfter, after)];
    const changes = words.hasChanged(field) ? markup`<b>${words.changesOf(field)}</b>` : 'no change';
    return markup`<td><code>${visible(field.name)}</code></td><td>${bars}</td><td>${changes}</td>`;
  });
  return markup`<h2>Fields</h2>${table(['Field', 'Items with a value', 'In items that both runs have'], rows)}`;
}

function fieldSection(field: FieldDiff): SafeHtml {
  const rows = field.samples.map((sample) => {
    const [before, after] = words.excerpts(sample.before, sample.after, VALUE_LENGTH);
    return markup`<td><del>${before}</del></td><td><ins>${after}</ins></td>${whereCell(sample)}`;
  });
  const caption = `${words.changesOf(field)} (${words.pagesOf(field.pages)})`;
  return markup`<h2><code>${visible(field.name)}</code></h2><p>${caption}</p>${table(['Before', 'After', 'Where'], rows)}`;
}

function itemSection(diff: RunDiff, kind: keyof typeof words.ITEM_LABELS): SafeHtml {
  if (diff[kind] === 0) return markup``;
  const rows = diff.samples[kind].map(
    (sample) => markup`<td><code>${words.excerpt(sample.item, VALUE_LENGTH)}</code></td>${whereCell(sample)}`,
  );
  return markup`<h2>${count(diff[kind], 'item')} ${words.ITEM_LABELS[kind]}</h2><p>${words.pagesOf(diff.pages[kind])}</p>${table(['Item', 'Where'], rows)}`;
}

function missingSection({ id, missing }: RunFacts, first: readonly MissingRequest[]): SafeHtml {
  if (missing === 0) return markup``;
  const rows = first.map(({ url, from }) => markup`<td>${link(url)}</td><td>${link(from ?? 'the start')}</td>`);
  const rest =
    missing > first.length ? markup`<p><code>weir runs --missing ${String(id)}</code> lists them all.</p>` : '';
  return markup`<h2>${count(missing, 'request')} not in the cache</h2>${table(['Request', 'From'], rows)}${rest}`;
}

/** `missing` holds the first of the later run's missing requests. */
export function reportOf(diff: RunDiff, missing: readonly MissingRequest[]): string {
  const { before, after } = diff;
  const title = `${after.spider}: from ${words.nameOf(before)} to ${words.nameOf(after)}`;
  const facts = [before, after].map(
    (run) =>
      `${words.nameOf(run)}, ${utcTime(run.startedAt)}: ${count(run.pages, 'page')}, ${count(run.items, 'item')}, ${count(run.errors, 'error')}`,
  );
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>${title}</title>
${REPORT_STYLE}
<h1>${title}</h1>
<p>${facts.map((line) => markup`<small>${line}</small>`)}</p>
<p class="totals">${words.totalsOf(diff)}</p>
${words.remarksOn(diff).map((remark) => markup`<p>${remark}</p>`)}
${fillRates(diff)}
${diff.fields.filter(words.hasChanged).map(fieldSection)}
${words.ITEM_KINDS.map((kind) => itemSection(diff, kind))}
${missingSection(after, missing)}
</html>
`.source;
}
