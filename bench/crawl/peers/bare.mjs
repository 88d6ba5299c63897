// The ceiling: node:http and regular expressions, with nothing parsed, checked or kept.
import { writeFileSync } from 'node:fs';
import { Agent, get } from 'node:http';

const IN_FLIGHT = 16;
const start = new URL(process.argv[2]);
const agent = new Agent({ keepAlive: true });
const seen = new Set([start.pathname]);
const queue = [start.pathname];
const lines = [];
let inFlight = 0;

function read(html) {
  const [sku, name, price] = [/class="?sku"?>([^<]*)/, /<h1>([^<]*)/, /<td class="?price"?>([^<]*)/].map(
    (pattern) => pattern.exec(html)[1],
  );
  lines.push(`${JSON.stringify({ sku, name, price })}\n`);
  for (const [, path] of html.matchAll(/href="([^"]*)"/g)) {
    if (!seen.has(path)) queue.push(path);
    seen.add(path);
  }
}

function pump() {
  for (; inFlight < IN_FLIGHT && queue.length > 0; inFlight++) {
    get({ host: start.hostname, port: start.port, path: queue.pop(), agent }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk));
      response.on('end', () => {
        inFlight--;
        read(Buffer.concat(chunks).toString());
        pump();
      });
    });
  }
  if (inFlight > 0) return;
  writeFileSync('items.jsonl', lines.join(''));
  agent.destroy();
}

pump();
