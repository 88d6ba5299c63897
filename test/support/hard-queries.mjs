// Queries that take quadratic time, or overflow the stack, in an engine that follows the standards literally.

const each = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');

/** Each gives the markup for a count. */
export const HARD_PAGES = {
  deep: (n) => `<html lang=en><section>${'<div class=a> x '.repeat(n)}<p>end</p>`,
  wide: (n) => `<h2>top</h2>${'<p class=a>x</p>'.repeat(n)}<hr>`,
  attributes: (n) => `<div${each(n, (index) => ` a${index}=${index}`)} class=a>${'<p>x</p>'.repeat(n)}`,
  rows: (n) =>
    `<form><table id=t>${each(n, (i) => `<tr id=r${i} class="row c${i}"><td>name ${i}<td><input id=i${i}><label for=i${i}>${i}</label>`)}</table>` +
    `<dl>${each(n, (i) => `<dt id=d${i}>term ${i}<dd>${i}<a href=/${i}></a>`)}<dd><b>last</b></dl></form><h1>Title</h1>`,
  controls: (n) =>
    `<form><fieldset disabled>${'<div><input type=radio name=r checked>'.repeat(n)}<select>${'<option>'.repeat(n)}`,
};

const css = (query, count) => [query, (page) => page.css(query).length, count];
const xpath = (query, count) => [query, (page) => page.xpath(query).length, count];
const onList = (list, how, query, count) => [
  `all ${list}: ${how} ${query}`,
  (page) => page.css(list)[how](query).length,
  count,
];

/** Asks each element in turn, and counts those that get an answer. */
function onEach(list, how, query, count) {
  const isAnswered = (one) => (how === 'xpath' ? one.xpath(query).length > 0 : one[how](query));
  return [`each ${list}: ${how} ${query}`, (page) => page.css(list).filter(isAnswered).length, count];
}

/** Asks something for each element and its index, and counts the answers that are right. */
function forEach(list, ask, right) {
  const count = (page) => page.css(list).filter((one, i) => String(ask(one, i, page)) === String(right(i))).length;
  return [`each ${list}: ${String(ask).replace(/^.*?=> /, '')}`, count];
}

const own = (i) => i;
const next = (n) => (i) => (i + 1 < n ? i + 1 : null);

// prettier-ignore
const rowQueries = (n) => [
  forEach('tr', (_, i, page) => page.get('h1::text'), () => 'Title'),
  forEach('tr', (_, i, page) => page.get('td:nth-child(2):has(b)'), () => null),
  forEach('tr', (_, i, page) => page.css('label::text').at(i).get(), own),
  forEach('tr', (_, i, page) => page.xpath('//label/text()').at(i).get(), own),
  forEach('tr', (_, i, page) => page.xpath('count(.//label)').get(), () => n),
  forEach('tr', (_, i, page) => page.find('h1').text(), () => 'Title'),
  forEach('input', (one, i, page) => page.get(`label[for=${one.attrs.id}]::text`), own),
  forEach('tr', (_, i, page) => page.get(`#r${i} > td label::text`), own),
  forEach('tr', (_, i, page) => page.get(`table .row.c${i} label::text`), own),
  forEach('tr', (_, i, page) => page.get(`#t tr:nth-child(${i + 1}) label::text`), own),
  forEach('dt', (_, i, page) => page.get(`#d${i} + dd::text`), own),
  forEach('dt', (_, i, page) => page.css(`#d${i} ~ dd::text`).get(), own),
  forEach('input', (one, i) => one.closest('form').get(`[for="i${i}"]::text`), own),
  forEach('tr', (_, i, page) => page.find('label', { attrs: { for: `i${i}` } }).text(), own),
  forEach('tr', (_, i, page) => page.xpath(`//*[@id="r${i}"]//label/text()`).get(), own),
  forEach('tr', (row, i) => row.xpath('//td/label[@for = $id]/text()', { id: `i${i}` }).get(), own),
  forEach('tr', (_, i, page) => page.xpath('//tr[td[1] = $x]//label/text()', { x: `name ${i}` }).get(), own),
  forEach('tr', (_, i, page) => page.xpath(`//tr[${i + 1}]//label/text()`).get(), own),
  forEach('tr', (_, i, page) => page.xpath('(//label)[$i]/text()', { i: i + 1 }).get(), own),
  forEach('dt', (_, i, page) => page.xpath(`//dt[. = "term ${i}"]/following-sibling::dd/text()`).get(), own),
  forEach('dt', (dt) => dt.xpath('following-sibling::dd/text()').get(), own),
  forEach('dt', (dt) => dt.xpath('following-sibling::dd').at(0).text(), own),
  forEach('dt', (dt) => dt.xpath('(following-sibling::dd/text())[1]').get(), own),
  forEach('dt', (dt) => dt.xpath('substring(following-sibling::dd//a[1]/@href, 2)').get(), own),
  forEach('dt', (dt) => dt.xpath('following-sibling::dd/b/text()').getAll().join(), () => 'last'),
  forEach('dt', (dt) => dt.xpath('following-sibling::dd/i | following-sibling::dd/text()').get(), own),
  forEach('dd:has(a)', (dd) => dd.xpath('preceding-sibling::dt/text()').get(), () => 'term 0'),
  forEach('dt', (dt) => dt.xpath('preceding::td/label/text()').get(), () => 0),
  forEach('tr', (row) => row.xpath('following::label/text()').get(), next(n)),
  forEach('label', (one) => one.xpath('ancestor::*//td/text()').get(), () => 'name 0'),
  forEach('dt', (dt) => dt.get('~ dd > a::attr(href)'), (i) => `/${i}`),
  forEach('dt', (dt) => dt.css('~ dd ::text').get(), own),
  forEach('dt', (dt) => dt.getAll('~ dd b::text').join(), () => 'last'),
  forEach('dt', (dt) => dt.get('~ dd::attr(title)'), () => null),
].map((query) => [...query, n]);

/** By page: a label, a function that counts results, and the right count. */
export const hardQueries = (n) => ({
  deep: [
    css('section div div div', n - 2),
    css('nav div div', 0),
    css('div:has(p)', n),
    css('div:has(nav)', 0),
    css('div:has(div div > p):not(nav *)', n - 2),
    css('div:contains("end")', n),
    css('div:lang(en):dir(ltr):read-only', n),
    css('div ::text', n + 1),
    css('div:nth-last-of-type(1):only-child', n),
    onList('div', 'css', 'p', 1),
    onList('div', 'css', ':scope > div div', n - 2),
    onList('div', 'css', '> div ::text', n),
    onList('div', 'xpath', './/p | ancestor::section', 2),
    onList('div', 'xpath', 'string(.//p)', n),
    onEach('div', 'closest', 'section', n),
    onEach('div', 'matches', 'section div:has(p)', n),
    onEach('div', 'get', 'section div::attr(class)', n - 1),
    onEach('div', 'get', 'p', n),
    onEach('div', 'xpath', 'ancestor::section[1]', n),
    onEach('div', 'xpath', './/p', n),
    xpath('//*//p', 1),
    xpath('//div//div//div', n - 2),
    xpath('//div/ancestor::div', n - 1),
    xpath('//div/ancestor::*[last()]', 1),
    xpath('//div/descendant::div[last()]', 1),
    xpath('//div/preceding::*[1]', 1),
    xpath('//div[.//p/text() = "end"]', n),
    xpath('//div[(.//p)[1]][not(ancestor::nav)]', n),
    xpath('//div[count(ancestor::div) = count(.//div) + 1]', 1),
    xpath('//div[contains(., "end")]', n),
    xpath('//div[normalize-space() = "x x end"]', 1),
    xpath('//div[contains(normalize-space(), "x x end")]', n - 1),
    xpath('//div[string-length() < 10]', 2),
    xpath('//div[/html/@lang][not(lang("de"))]', n),
    xpath('//div[. > 1]', 0),
  ],
  wide: [
    css('h2 ~ p', n),
    css('h3 ~ p ~ p', 0),
    css('p:nth-child(2n)', n / 2),
    css('p:nth-last-child(odd of .a)', n / 2),
    css('p:last-of-type', 1),
    css('p:has(~ hr)', n),
    css('p:has(~ h3, + p ~ h3)', 0),
    css('body:has(> hr) > p', n),
    css('body:contains("none") > p', 0),
    onList('p', 'css', '~ p', n - 1),
    onList('p', 'xpath', 'following::p', n - 1),
    onEach('p', 'matches', 'h2 ~ :nth-child(even)', n / 2),
    onEach('p', 'get', '~ p', n - 1),
    onEach('p', 'get', '~ hr', n),
    onEach('p', 'xpath', 'preceding::h2[1]', n),
    onEach('p', 'xpath', '//h2', n),
    xpath('//p/following::p', n - 1),
    xpath('//p/preceding::p', n - 1),
    xpath('//p/following-sibling::p[1]', n - 1),
    xpath('//p/following-sibling::*[last()]', 1),
    xpath('//p/preceding::*[last()]', 1),
    xpath('//p[last()]', 1),
    xpath('//p[preceding-sibling::h2[1] = "top"]', n),
    xpath('//p[count(preceding-sibling::p) = 7]', 1),
    xpath('//p[../hr]', n),
    xpath('//p[. = //p]', n),
    xpath('//p[count(../p) > 1]', n),
    xpath('//p[string(../hr/@id) = ""]', n),
    xpath('//p[(preceding::p)[last()]]', n - 1),
  ],
  attributes: [
    css('.a > p', n),
    css('[none] p', 0),
    css('[*|none] > p', 0),
    onEach('p', 'closest', '.a', n),
    xpath('//div/@*', n + 1),
    xpath('//div/@*[last()]', 1),
    xpath('//@*[../@class]', n + 1),
    xpath('//p[../@class = "a"]', n),
    xpath('//p[../@*[. = "a"]]', n),
  ],
  rows: rowQueries(n),
  controls: [css('input:disabled', n), css(':checked', 2), css(':indeterminate, :invalid', 0), css(':default', n)],
});
