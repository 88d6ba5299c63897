/** HTML that is safe to put in a page. Only `markup` makes it. */
export interface SafeHtml {
  readonly source: string;
}

type Part = string | SafeHtml | readonly SafeHtml[];

function sourceOf(part: Part): string {
  if (typeof part === 'string') return part.replaceAll(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
  return 'source' in part ? part.source : part.map(sourceOf).join('\n');
}

/** A template in which every string that is put in stays text. */
export function markup(literals: TemplateStringsArray, ...parts: readonly Part[]): SafeHtml {
  return { source: String.raw({ raw: literals }, ...parts.map(sourceOf)) };
}

export const REPORT_STYLE: SafeHtml = markup`<style>
:root { color-scheme: light dark; --faint: #8884; --before: #8b949e; --after: #2f81f7 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem; margin: 0 }
h2 { font-size: 1.2rem; margin: 2rem 0 0.25rem }
p { margin: 0.4rem 0 }
small { display: block; opacity: 0.7 }
.totals { font-size: 1.2rem; font-weight: 600; margin-top: 1rem }
table { width: 100%; table-layout: fixed; border-collapse: collapse }
th, td { padding: 0.4rem 0.6rem 0.4rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid var(--faint) }
th { font-size: 0.85rem; opacity: 0.7 }
code, del, ins { font-family: ui-monospace, monospace; font-size: 0.9em; white-space: pre-wrap; unicode-bidi: isolate }
del, ins { text-decoration: none; padding: 0.1em 0.25em; border-radius: 3px }
del { background: #f8514930 }
ins { background: #2ea04330 }
.fill { display: flex; align-items: center; gap: 0.5rem; font-size: 0.8rem }
.bar { flex: 0 0 60%; height: 0.6rem; background: var(--faint) }
.bar i { display: block; height: 100%; background: var(--before) }
.after i { background: var(--after) }
</style>`;
