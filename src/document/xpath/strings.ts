/** XPath's string functions. As in browsers, positions count UTF-16 units. */

export function substring(text: string, start: number, length: number | null): string {
  const first = Math.round(start);
  const end = length === null ? Infinity : first + Math.round(length);
  const from = Math.max(first, 1);
  return from < end ? text.slice(from - 1, end - 1) : '';
}

export function substringBefore(text: string, part: string): string {
  return text.slice(0, Math.max(text.indexOf(part), 0));
}

export function substringAfter(text: string, part: string): string {
  const at = text.indexOf(part);
  return at === -1 ? '' : text.slice(at + part.length);
}

export function translator(from: string, to: string): (text: string) => string {
  const targets = Array.from(to);
  // Of two entries for one character, the first counts.
  const replacements = new Map(Array.from(from, (char, index) => [char, targets[index] ?? ''] as const).reverse());
  return (text) => {
    let translated = '';
    for (const char of text) translated += replacements.get(char) ?? char;
    return translated;
  };
}

const PYTHON_SPELLINGS: Readonly<Record<string, string>> = { '\\A': '(?<![^])', '\\Z': '(?![^])', '(?P<': '(?<' };

/** A pattern of `re:test()`. Patterns that come from parsel may use Python's `(?i)`, `\A`, `\Z` and `(?P<name>`. */
export function compilePattern(pattern: string, flags: string): RegExp {
  const [inline = '', inlineFlags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern.slice(inline.length).replaceAll(/\\[^]|\(\?P</g, (part) => PYTHON_SPELLINGS[part] ?? part);
  const unknown = /[^gims]/.exec(flags);
  if (unknown !== null) throw new SyntaxError(`unknown flag "${unknown[0]}"`);
  const wanted = [...new Set(flags.replaceAll('g', '') + inlineFlags)].join('');
  try {
    return new RegExp(source, `${wanted}u`);
  } catch (error) {
    // Unicode mode refuses needless escapes, such as \- and \_. The other mode would misread \p{...}.
    if (/\\[pP]\{/.test(source)) throw error;
    return new RegExp(source, wanted);
  }
}
