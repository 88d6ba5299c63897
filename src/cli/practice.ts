import type { CommandModule } from 'yargs';
import { UsageError } from '../util/errors.js';
import { print, say } from './terminal.js';

const DEFAULT_PORT = 8123;

export const practiceCommand: CommandModule<object, { port: number; products: number }> = {
  command: 'practice',
  describe: 'Serve a shop to practise on, on loopback',
  builder: (yargs) =>
    yargs
      .option('port', { type: 'number', default: DEFAULT_PORT, describe: '0 takes any free port' })
      .option('products', { type: 'number', default: 120, describe: 'How many products the shop has' })
      .example('$0 practice --port 9000', ''),
  async handler({ port, products }) {
    if (!Number.isInteger(port) || port < 0 || port > 65_535)
      throw new UsageError('--port takes a whole number from 0 to 65535.');
    if (!Number.isInteger(products) || products < 1)
      throw new UsageError('--products takes a whole number, 1 or more.');
    const { servePracticeSite } = await import('../tools/practice/server.js');
    const site = await servePracticeSite({ port, products });
    print(site.url);
    say('The practice site is up. Press Ctrl-C to stop it.');
    // The process ends once its command returns.
    await new Promise(() => {});
  },
};
