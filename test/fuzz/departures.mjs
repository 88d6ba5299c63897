// Inputs on which Chromium is known to depart from the standard. docs/parser.md explains each.

const DEPARTURES = [
  // It makes `<?name ...>` a processing instruction.
  (html) => html.includes('<?'),
  // `<search>` is not a special element.
  (html) => /<search/i.test(html),
  // It drops a NUL in data before tree construction sees it, and takes U+FFFD for white space before a frameset.
  (html) => html.includes('\0') && !/<[^>]*\0/.test(html),
  (html) => /(?:&#0|\ufffd)[^]*<frameset/i.test(html),
  // DOMParser's fast path keeps a leading reference to white space.
  (html, fragment) => fragment === undefined && /^\s*&(?:#|Tab|NewLine)/.test(html),
];

export function meetsKnownDeparture({ bytes, fragment }) {
  const html = bytes.toString();
  return DEPARTURES.some((departs) => departs(html, fragment));
}
