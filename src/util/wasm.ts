import { readFileSync } from 'node:fs';
import { ownFile } from './own-files.js';

/** Node's types leave WebAssembly out, and `node --jitless` leaves out the thing itself. */
declare const WebAssembly:
  | {
      validate(binary: Uint8Array): boolean;
      Module: new (binary: Uint8Array) => object;
      Instance: new (module: object, imports: object) => { readonly exports: unknown };
    }
  | undefined;

/** Makes instances of one of weir's own modules. It gives nothing where WebAssembly or its SIMD instructions are missing. */
export function loadWasm<Exports>(name: string): ((imports: object) => Exports) | undefined {
  if (typeof WebAssembly === 'undefined') return undefined;
  const binary = readFileSync(ownFile(`dist/${name}.wasm`));
  if (!WebAssembly.validate(binary)) return undefined;
  return (imports) => new WebAssembly.Instance(new WebAssembly.Module(binary), imports).exports as Exports;
}
