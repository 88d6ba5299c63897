const WIDTH = 640;
const LABEL_WIDTH = 140;
const ROW_HEIGHT = 30;
const TOP = 44;

const escape = (text) => text.replaceAll(/[&<]/g, (char) => `&#${char.charCodeAt(0)};`);

/** A bar chart of `{ name, speed }`, fastest first, as SVG. */
export function drawChart(title, results) {
  const sorted = results.toSorted((a, b) => b.speed - a.speed);
  const bars = sorted.map(({ name, speed }, index) => {
    const y = TOP + index * ROW_HEIGHT;
    const width = Math.round((speed / sorted[0].speed) * (WIDTH - LABEL_WIDTH - 70));
    return `<text x="${LABEL_WIDTH - 10}" y="${y + 15}" text-anchor="end">${escape(name)}</text>
<rect x="${LABEL_WIDTH}" y="${y}" width="${width}" height="21" fill="${name === 'weir' ? '#1f6feb' : '#8c959f'}"/>
<text x="${LABEL_WIDTH + width + 8}" y="${y + 15}">${Math.round(speed).toLocaleString('en')}</text>`;
  });
  const height = TOP + sorted.length * ROW_HEIGHT + 8;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="14" fill="#1f2328">
<rect width="${WIDTH}" height="${height}" fill="#fff"/>
<text x="12" y="25" font-weight="bold">${escape(title)}</text>
${bars.join('\n')}
</svg>
`;
}
