// Pages that make a parser which follows the standard literally take quadratic time, or overflow its stack.

const each = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');
const distinctBold = (count) => each(count, (index) => `<b id=${index}>`);

/** Each gives the markup for a count. */
export const SLOW_PAGES = {
  'unclosed divs': (count) => '<div>'.repeat(count),
  'open divs, then list items': (count) => '<div>'.repeat(count) + '<li>x</li>'.repeat(count),
  'open spans, then list items': (count) => '<span>'.repeat(count) + '<li>x</li><dd>y</dd>'.repeat(count / 2),
  'open divs, then stray end tags': (count) => '<div>'.repeat(count) + '</p></li></h1></x></b>'.repeat(count / 5),
  'open spans, then stray end tags': (count) =>
    `<x><p><button>${'<span>'.repeat(count)}${'</x></p>'.repeat(count / 2)}`,
  'open divs, then tables': (count) => '<div>'.repeat(count) + '<table></table>'.repeat(count),
  'misnested formatting': (count) => '<b><p><i>x</b>y</p></i>'.repeat(count / 2),
  'formatting closed under deep blocks': (count) => `<b>${'<span><div>'.repeat(count / 2)}${'</b>'.repeat(count / 2)}`,
  'formatting closed across removed spans': (count) =>
    `${distinctBold(count / 2)}${'<span>'.repeat(count / 2)}<div>${'</b>'.repeat(count / 2)}`,
  'links that never close': (count) => '<a><div>'.repeat(count),
  'open formatting with different attributes': distinctBold,
  'open formatting, then links': (count) => distinctBold(count / 2) + '<a>x</a></i>'.repeat(count / 2),
  'closed formatting, then blocks': (count) => `<body><p>${distinctBold(count / 2)}</p>${'<hr>'.repeat(count)}`,
  'one tag with many attributes': (count) => `<p${each(count, (index) => ` a${index}=${index}`)}>`,
  'repeated body tags': (count) => each(count, (index) => `<body a${index}>`),
  'different tag names': (count) => each(count, (index) => `<t${index}>`) + each(count, (index) => `</u${index}>`),
  'foster-parented run': (count) => `<table>${'x<br><tr><i>y</i>'.repeat(count / 2)}`,
  'text between dropped tags': (count) => 'x</y>\0'.repeat(count),
  'deep tables': (count) => '<table><td><b>'.repeat(count / 2),
  'deep templates': (count) => '<template>'.repeat(count),
  'deep SVG, then stray end tags': (count) => `<svg><x><desc><div><svg>${'<g>'.repeat(count)}${'</x>'.repeat(count)}`,
  'deep options': (count) =>
    `<select><selectedcontent></selectedcontent>${'<div><option>x</option>'.repeat(count / 2)}`,
  'escapes in a script': (count) => `<script>${'<!--<script>-->'.repeat(count)}`,
  'unfinished references': (count) => `<frameset>${'&#000 '.repeat(count)}`,
};

/** The standard reopens each of these elements in each paragraph, so the tree grows with the square of the count. */
export function reopeningBomb(count) {
  return `<p>${distinctBold(count)}${'<p>x'.repeat(count)}`;
}
