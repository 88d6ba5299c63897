// Writes a design's pages, as a block inside a real page.

export const PER_LISTING = 6;
const escape = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('"', '&quot;');

function createWriter({ names, wrappers }) {
  return (role, tag, content, extra = '') => {
    const attributes = Object.entries(names.attributes[role])
      .map(([name, value]) => ` ${name}="${value}"`)
      .join('');
    const wraps = (side) =>
      /^(?:div|p|span|h\d|ul|img|table|dl|section)$/.test(tag) && [side, 'both'].includes(wrappers[role]);
    const inner = wraps('inner') && !content.startsWith('<') ? `<span>${content}</span>` : content;
    const element = tag === 'img' ? `<img${attributes}${extra}>` : `<${tag}${attributes}${extra}>${inner}</${tag}>`;
    return wraps('outer') ? `<div class="wrapper">${element}</div>` : element;
  };
}

function writeFacts(design, write, product) {
  const rows = design.order.facts
    .filter((role) => role !== design.dropped)
    .map((role) => [role, design.labels[role], escape(product[role])]);
  const all = (row) => rows.map((each) => row(...each)).join('\n');
  return {
    table: () =>
      write(
        'facts',
        'table',
        all((role, label, value) => `<tr><th>${label}</th>${write(role, 'td', value)}</tr>`),
      ),
    dl: () =>
      write(
        'facts',
        'dl',
        all((role, label, value) => `<dt>${label}</dt><dd>${value}</dd>`),
      ),
    spans: () =>
      write(
        'facts',
        'ul',
        all((role, label, value) => `<li><span>${label}</span> <span>${value}</span></li>`),
      ),
    inline: () =>
      write(
        'facts',
        'ul',
        all((role, label, value) => `<li><b>${label}:</b> ${value}</li>`),
      ),
    columns: () =>
      write(
        'facts',
        'table',
        `<tr>${all((role, label) => `<th>${label}</th>`)}</tr><tr>${all((role, label, value) => `<td>${value}</td>`)}</tr>`,
      ),
    nested: () =>
      write(
        'facts',
        'div',
        all((role, label, value) => `<div><div><i></i><p>${label}</p></div><div><p>${value}</p></div></div>`),
      ),
    valueFirst: () =>
      write(
        'facts',
        'ul',
        all((role, label, value) => `<li><strong>${value}</strong><small>${label}</small></li>`),
      ),
  }[design.factLayout]();
}

function writePrices({ priceLayout, labels, hasListPrice, dropped, order }, write, product) {
  const one = (role) =>
    ({
      bare: () => write(role, 'span', product[role]),
      labelled: () => `<div><span>${labels[role]}:</span> ${write(role, 'span', product[role])}</div>`,
      struck: () => write(role, role === 'price' ? 'span' : 's', product[role]),
      sentence: () =>
        `<div>${role === 'price' ? 'Yours for' : 'Elsewhere'} ${write(role, 'b', product[role])} today</div>`,
      rows: () => `<dl><dt>${labels[role]}</dt><dd>${product[role]}</dd></dl>`,
    })[priceLayout]();
  const roles = (order.isListPriceFirst ? ['listPrice', 'price'] : ['price', 'listPrice']).filter(
    (role) => role !== dropped && (role === 'price' || hasListPrice),
  );
  return `<div>${roles.map(one).join(' ')}</div>`;
}

export function linkTo(design, { id }) {
  return design.path === 'product' ? `/product/${id}` : `/${design.path}/${(id * 7919).toString(36)}`;
}

function writeCards(design, write, products) {
  const { cardLayout: layout, order } = design;
  const card = (product) => {
    const href = ` href="${linkTo(design, product)}"`;
    const name =
      layout === 'anchor'
        ? write('cardName', 'b', escape(product.name))
        : `<h3>${write('cardName', 'a', escape(product.name), href)}</h3>`;
    const parts = [name, write('cardPrice', 'span', product.price), `<span>${product.stock}</span>`];
    if (order.isCardPriceFirst) parts.reverse();
    if (layout === 'row') return write('card', 'tr', parts.map((part) => `<td>${part}</td>`).join(''));
    return layout === 'anchor' ? write('card', 'a', parts.join(' '), href) : write('card', layout, parts.join(' '));
  };
  return [{ li: 'ul', row: 'table' }[layout] ?? 'div', products.map(card).join('\n')];
}

export function writeProduct(design, product, others) {
  const write = createWriter(design);
  const text = (role, tag) => () => (product[role] === null ? '' : write(role, tag, escape(product[role])));
  const blocks = {
    name: text('name', design.nameTag),
    prices: () => writePrices(design, write, product),
    stock: text('stock', 'p'),
    rating: text('rating', 'span'),
    facts: () => writeFacts(design, write, product),
    description: text('description', 'p'),
    image: () => write('image', 'img', '', ` src="${product.image}" alt=""`),
    tags: () => write('tags', 'ul', product.tags.map((tag) => `<li>${tag}</li>`).join('')),
    offer: text('offer', 'div'),
    related: () => write('related', ...writeCards(design, write, others)),
    // It has this product's own name on some pages, as the last one that was looked at.
    neighbour: () => `<p>Last seen <a href="/">${escape((product.id % 2 === 0 ? product : others[0]).name)}</a></p>`,
  };
  return write(
    'root',
    'section',
    design.order.blocks
      .filter((block) => block !== design.dropped)
      .map((block) => blocks[block]())
      .join('\n'),
  );
}

export function writeListing(design, products, featured, number, count) {
  const write = createWriter(design);
  const steps = Array.from({ length: count }, (_, at) => write('step', 'a', String(at + 1), ` href="/list/${at + 1}"`));
  const next = number < count ? write('next', 'a', 'Next', ` href="/list/${number + 1}"`) : '';
  const parts = [
    write('grid', ...writeCards(design, write, products)),
    `<aside><h2>Popular</h2>${write('related', ...writeCards(design, write, featured))}</aside>`,
  ];
  if (design.order.isListPriceFirst) parts.reverse();
  return write('root', 'section', `${parts.join('\n')}<div>${steps.join(' ')} ${next}</div>`);
}
