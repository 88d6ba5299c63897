// npm run bench:crawl -- [--only shop|hosts|frontier] [--products N] [--peers bare,scrapy,crawlee] [--rounds N]
// Scrapy is taken from $SCRAPY or the PATH. docs/internals/performance.md gives the method.
import { parseArgs } from 'node:util';
import { describeMachine } from '../support/measure.mjs';
import { benchFrontier } from './frontier.mjs';
import { benchHosts } from './hosts.mjs';
import { benchShop } from './shop.mjs';

const { values } = parseArgs({
  options: {
    only: { type: 'string' },
    products: { type: 'string', default: '10000' },
    peers: { type: 'string', default: 'bare,scrapy,crawlee' },
    rounds: { type: 'string', default: '3' },
  },
});

const cases = {
  shop: () => benchShop(Number(values.products), values.peers.split(',').filter(Boolean), Number(values.rounds)),
  hosts: () => benchHosts(Number(values.rounds)),
  frontier: benchFrontier,
};
if (values.only !== undefined && !(values.only in cases))
  throw new Error(`--only takes one of ${Object.keys(cases).join(', ')}.`);

console.log(describeMachine());
for (const [name, run] of Object.entries(cases)) if ((values.only ?? name) === name) await run();
