import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { CHECKOUT, scratchFolder, spiderSource } from '../../support/harness.js';

/** A project for the command, with its pages in that Redis. */
export function redisFolder(redis, members) {
  const folder = scratchFolder({
    'weir.config.ts': `import KeyvRedis from '@keyv/redis';
      export default { delayMs: 0, pageStore: new KeyvRedis('${redis.url}') };`,
    'spiders/test.ts': spiderSource(members),
  });
  symlinkSync(join(CHECKOUT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}
