// Queries that take quadratic time, or overflow the stack, in an engine that follows the standards literally.

const each = (count, make) => Array.from({ length: count }, (_, index) => make(index)).join('');

/** Each gives the markup for a count. */
export const HARD_PAGES = {
  deep: (n) => `<html lang=en><section>${'<div class=a> x '.repeat(n)}<p>end</p>`,
  wide: (n) => `<h2>top</h2>${'<p class=a>x</p>'.repeat(n)}<hr>`,
  attributes: (n) => `<div${each(n, (index) => ` a${index}=${index}`)} class=a>${'<p>x</p>'.repeat(n)}`,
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
  controls: [css('input:disabled', n), css(':checked', 2), css(':indeterminate, :invalid', 0), css(':default', n)],
});
