// `npm start`: serves the practice site, crawls it with the real command, and says what to try next.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { servePracticeSite } from '../build/tools/practice/server.js';

const OUTPUT = 'items.jsonl';

const site = await servePracticeSite({ port: 0, products: 120 });
const args = ['crawl', 'shop', '-a', `url=${site.url}`, '-O', OUTPUT];
console.log(`Serving the practice site at ${site.url}\n\n$ weir ${args.join(' ')}`);
const [status] = await once(spawn(process.execPath, ['dist/cli/main.js', ...args], { stdio: 'inherit' }), 'exit');
await site.close();
if (status !== 0) process.exit(status ?? 1);

console.log(`
The items are in ${OUTPUT}. The first is:

  ${readFileSync(OUTPUT, 'utf8').split('\n', 1)[0]}

The site is stopped, and its pages are cached. Next, change a selector in spiders/shop.ts and
run the spider over them again, with no download:

  node dist/cli/main.js reparse shop -O ${OUTPUT}
`);
