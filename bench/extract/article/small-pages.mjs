// Short pages in plain markup, made around the words of a labelled article. The labelled pages are all large and
// elaborate, and a model that saw only those would be lost on a page with three paragraphs and no class names.

const LINKS = 'Home News About Contact Blog Products Pricing Docs Sport World Business Login Archive Help'.split(' ');
const FOOTERS = [
  '© 2024 The Company. All rights reserved.',
  'Copyright 2021',
  'Privacy policy and terms of use apply.',
];
const NOTICES = [
  'We use cookies to improve your experience. By continuing to use this site, you accept our use of cookies.',
  'Subscribe to our newsletter and get the latest stories in your inbox every week.',
  'Advertisement',
];

const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

class Writer {
  /** The content's text. */
  label = [];

  constructor(source, other, random) {
    Object.assign(this, { source, random });
    [this.own, this.foreign] = [source, other].map(({ text }) => text.match(/\p{Lu}[^.!?\n]{25,200}[.!?]/gu) ?? []);
    this.next = 0;
  }

  chance = (share) => this.random() < share;
  pick = (list) => list[Math.floor(this.random() * list.length)];
  some = (least, most, make) =>
    Array.from({ length: least + Math.floor(this.random() ** 1.5 * (most - least + 1)) }, make);
  sentence = () => this.own[this.next++ % this.own.length];
  phrase = (sentence, words) =>
    sentence
      .split(' ')
      .slice(0, 1 + Math.floor(this.random() * words))
      .join(' ');
  link = (text) => `<a href="${this.pick(['/', '/', 'https://example.com/'])}${text.length}">${escape(text)}</a>`;

  /** Notes that a text is content. */
  keep(text) {
    this.label.push(text);
    return escape(text);
  }

  /** An element by its own tag, or else a `div` with a telling name. */
  region(tag, names, inner) {
    if (tag !== '' && this.chance(0.7)) return `<${tag}>${inner}</${tag}>`;
    return `<div ${this.pick(['class', 'id'])}="${this.pick(names)}">${inner}</div>`;
  }

  paragraph() {
    if (this.chance(0.15)) return `<p>${this.keep(`${this.phrase(this.sentence(), 6)}.`)}</p>`;
    const text = this.keep(this.some(1, 4, this.sentence).join(' '));
    return `<p>${this.chance(0.2) ? text.replace(/ (\w+ \w+) /, ' <a href="/more">$1</a> ') : text}</p>`;
  }

  again() {
    const text = this.some(1, 3, this.sentence).join(' ');
    return this.some(2, 6, () => `<p>${this.keep(text)}</p>`).join('');
  }

  part() {
    const short = (words) => this.keep(this.phrase(this.sentence(), words));
    const cells = (tag) =>
      [short(2), this.keep(`${Math.floor(this.random() * 900)}`)].map((x) => `<${tag}>${x}</${tag}>`);
    const list = this.pick(['ul', 'ol']);
    return this.pick([
      () => this.paragraph(),
      () => this.paragraph(),
      () => this.paragraph(),
      () => `<h2>${short(5)}</h2>${this.part()}`,
      () => `<h2>${short(2)}</h2>${this.paragraph()}`,
      () => `<${list}>${this.some(2, 5, () => `<li>${short(7)}</li>`).join('')}</${list}>`,
      () => this.again(),
      () =>
        `<h2>${short(3)}</h2><ul>${this.some(2, 4, () => `<li><a href="/a">${short(6)}</a></li>`).join('')}</ul>${this.paragraph()}`,
      () => `<blockquote>${this.paragraph()}</blockquote>`,
      () =>
        `<pre><code>${this.keep(`${this.phrase(this.sentence(), 3).toLowerCase()} = f(${this.next});`)}</code></pre>`,
      () =>
        `<table>${this.some(2, 4, (_, row) => `<tr>${cells(row === 0 ? 'th' : 'td').join('')}</tr>`).join('')}</table>`,
      () =>
        `<figure><img src="a.jpg"><figcaption>${escape(this.pick(this.foreign))}</figcaption></figure>${this.paragraph()}`,
    ])();
  }

  thread() {
    const name = this.pick(['post', 'comment', 'message', 'reply', 'answer']);
    const user = () =>
      `<div class="${this.pick(['author', 'user'])}">${this.keep(this.pick(LINKS).toLowerCase())}</div>`;
    return this.some(3, 9, () => `<div class="${name}">${user()}${this.paragraph()}</div>`).join('');
  }

  links(make) {
    const links = this.some(1, 6, () => this.link(make()));
    return this.chance(0.5) ? links.join(' ') : `<ul>${links.map((link) => `<li>${link}</li>`).join('')}</ul>`;
  }

  extras() {
    const other = () => escape(this.pick(this.foreign));
    const titles = () => this.links(() => this.phrase(this.pick(this.foreign), 9));
    const heading = (names) => (this.chance(0.7) ? `<h3>${this.pick(names)}</h3>` : '');
    const comment = () =>
      `<div class="comment">${this.chance(0.5) ? `<b>${this.pick(LINKS)}</b>` : ''}<p>${other()} ${other()}</p></div>`;
    return [
      () =>
        this.region(
          '',
          ['share', 'social'],
          this.links(() => this.pick(['Share', 'Facebook', 'Share on X', 'Email'])),
        ),
      () =>
        this.region('aside', ['related', 'more-stories'], heading(['Related', 'Read more', 'Most popular']) + titles()),
      () =>
        `<div class="${this.pick(['modal', 'popup', 'note', 'box'])}" ${this.pick(['hidden', 'style="display:none"'])}><p>${other()}</p></div>`,
      () => this.region('', ['comments'], heading(['Comments', '3 comments']) + this.some(1, 12, comment).join('')),
      () =>
        this.region(
          '',
          ['author-bio', 'newsletter', 'ad', 'promo'],
          `<p>${this.chance(0.5) ? other() : this.pick(NOTICES)}</p>`,
        ),
    ].flatMap((make) => (this.chance(0.25) ? [make()] : []));
  }

  page() {
    const { title } = this.source;
    const maybe = (share, make) => (this.chance(share) ? make() : '');
    const menu = () => this.links(() => this.pick(LINKS));
    const byline = this.pick([
      '<p class="byline">By Ann Lee</p>',
      '<p>By Tom Ray, <time>3 May 2024</time></p>',
      '<time>May 3, 2024</time>',
    ]);
    const top = maybe(0.85, () => `<h1>${escape(title)}</h1>`) + maybe(0.4, () => byline);
    const isThread = this.chance(0.12);
    const opening = isThread ? this.thread() : this.chance(0.8) ? this.paragraph() : this.part();
    const parts = isThread ? opening : opening + this.some(0, 7, () => this.part()).join('');
    const extras = isThread ? '' : this.extras().join('');
    const isInside = this.chance(0.4);
    const story = top + (this.chance(0.3) ? `<div>${parts}</div>` : parts) + (isInside ? extras : '');
    const wrapped = this.pick([
      `<article>${story}</article>`,
      `<main>${story}</main>`,
      `<main><article>${story}</article></main>`,
      `<div>${story}</div>`,
      `<div class="content">${story}</div>`,
      `<table><tr><td>${menu()}</td><td>${story}</td></tr></table>`,
      `<div>${menu()}</div><div>${story}</div><div>${menu()}</div>`,
      story,
    ]);
    const body = [
      maybe(0.15, () => this.region('', ['cookie-banner', 'consent'], `<p>${NOTICES[0]}</p><button>Accept</button>`)),
      maybe(0.4, () =>
        this.region('header', ['header', 'masthead'], this.pick([menu(), 'The Daily Site', `<nav>${menu()}</nav>`])),
      ),
      maybe(0.6, () => this.region('nav', ['nav', 'menu'], menu())),
      wrapped,
      isInside ? '' : extras,
      maybe(0.3, () =>
        this.region('aside', ['sidebar'], `<p>${escape(this.pick(this.foreign))}</p>${maybe(0.5, menu)}`),
      ),
      maybe(0.7, () =>
        this.region(
          'footer',
          ['footer'],
          `<p>${this.pick(this.chance(0.7) ? FOOTERS : this.foreign.map(escape))}</p>${maybe(0.4, menu)}`,
        ),
      ),
    ];
    return `<!doctype html>${maybe(0.7, () => `<title>${escape(title)} | Site</title>`)}<body>${body.join('\n')}`;
  }
}

/** A page with the words of `source` as its content and those of `other` around it, or `null` if they have too few. */
export function makeSmallPage(source, other, random) {
  const writer = new Writer(source, other, random);
  if (writer.own.length < 40 || writer.foreign.length < 10) return null;
  return { html: writer.page(), text: writer.label.join('\n') };
}
