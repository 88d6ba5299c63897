// Inputs on which Chromium is known to depart from the standard. docs/internals/parser.md explains each.

const DEPARTURES = [
  // It makes `<?name ...>` a processing instruction.
  (html) => html.includes('<?'),
  // `<search>` is not a special element.
  (html) => /<search/i.test(html),
  // It drops a NUL in data before tree construction sees it, and takes U+FFFD for white space before a frameset.
  (html) => html.includes('\0'),
  (html) => /(?:&#0|\ufffd)[^]*<frameset/i.test(html),
  // DOMParser's fast path keeps a leading reference to white space.
  (html, fragment) => fragment === undefined && /^\s*&(?:#|Tab|NewLine)/.test(html),
  // `</form>` goes on to act as any other end tag would, and only the latter happens in a template.
  (html) => /<(?:form|template)[^]*<form[^]*<\/form/i.test(html),
  // A fragment's context doesn't count as a template for forms, or as a select for `<input>`.
  (html, fragment) => fragment === 'template' && /<form/i.test(html),
  (html, fragment) => fragment === 'select' && /<input/i.test(html),
  // A formatting element with an `is` attribute is taken for an ordinary one.
  (html) => /<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)\s(?:[^>]*[\s"'/])?is[\s=>/]/i.test(html),
  // Inside SVG, an end tag with SVG's capitals doesn't close an HTML element of that name.
  (html) => /<(foreignobject|clippath)[^]*<svg[^]*<\/\1/i.test(html),
  // Inside MathML, an end tag doesn't get those capitals, and so doesn't close the SVG element either.
  (html) => /<(foreignobject|clippath)[^]*<math[^]*<\/\1/i.test(html),
  // DOMParser's fast path decodes a reference with no semicolon in an attribute, although a letter follows it.
  (html, fragment) => fragment === undefined && !/<!/.test(html) && /=[^>]*&(?:not|copy|amp)[a-z\d=]/.test(html),
  // An end tag at the top of an SVG or MathML fragment still reaches the list of formatting elements.
  (html, fragment) =>
    (fragment === 'svg' || fragment === 'math') && /<(a|b|em|font|i|nobr|u)\b[^]*<\/[^]*<\/\1\b/i.test(html),
  // `<head>` ends a `<noscript>` in the head.
  (html) => /<noscript[^]*<head/i.test(html),
  // Some head content switches a template to "in body".
  (html, fragment) =>
    (fragment === 'template' || /<template/i.test(html)) && /<(?:title|base|noframes|bgsound)/i.test(html),
  // White space straight inside a template that holds table parts reopens formatting elements.
  (html, fragment) =>
    (fragment === 'template' || /<template/i.test(html)) &&
    /<(?:t[rdh]|tbody|tfoot|col|cap)[^]*(?:\s|&[#TN][^<]*)$/i.test(html),
  // It fills `<selectedcontent>` while parsing, which shows if an option is inside it, the tree is repaired around it,
  // or it follows its option in a fragment.
  (html, fragment) =>
    /<selectedcontent/i.test(html) &&
    (fragment !== undefined ||
      /<(a|nobr)\b[^]*<\1\b/i.test(html) ||
      /<selectedcontent[^]*<(?:\/b|\/a|\/i|\/font|\/nobr|\/em|\/u|a|nobr)\b/i.test(html) ||
      /<selectedcontent[^]*<(?:option|select)\b/i.test(html.replace(/<\/selectedcontent[^]*/i, ''))),
];

export function meetsKnownDeparture({ bytes, fragment }) {
  const html = bytes.toString();
  return DEPARTURES.some((departs) => departs(html, fragment));
}
