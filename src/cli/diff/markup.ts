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
