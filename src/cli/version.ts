import type { CommandModule } from 'yargs';
import { VERSION } from '../util/version.js';
import { print } from './terminal.js';

export const versionCommand: CommandModule<object, { verbose: boolean }> = {
  command: 'version',
  describe: "Print weir's version",
  builder: (yargs) =>
    yargs
      .option('verbose', {
        alias: 'v',
        type: 'boolean',
        default: false,
        describe: 'Also the parser, Node and the store format',
      })
      .example('$0 version -v', ''),
  async handler({ verbose }) {
    print(`weir ${VERSION}`);
    if (!verbose) return;
    const [{ scanPathInUse }, { STORE_FORMAT }] = await Promise.all([
      import('../document/html/parser.js'),
      import('../crawler/storage/format.js'),
    ]);
    print("parser: weir's own, by the WHATWG HTML Standard");
    print(`scan path: ${scanPathInUse() === 'simd' ? 'WebAssembly SIMD kernel' : 'TypeScript tokenizer'}`);
    print(`node: ${process.version}`);
    print(`store format: ${STORE_FORMAT}`);
  },
};
