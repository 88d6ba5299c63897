/** The Encoding Standard's decoders and encoders. A program that meets only UTF-8 never waits for them to load. */
import { createRequire } from 'node:module';
import type * as Decoding from '@exodus/bytes/encoding.js';
import type * as MultiByte from '@exodus/bytes/multi-byte.js';
import type * as SingleByte from '@exodus/bytes/single-byte.js';
import type * as Urls from '@exodus/bytes/whatwg.js';

type Codecs = typeof Decoding & typeof MultiByte & typeof SingleByte & typeof Urls;

let loaded: Codecs | undefined;

function load(): Codecs {
  // Node 22.12 warns of require() for an ES module, unless the caller's path has node_modules in it.
  const require = createRequire(new URL('node_modules/', import.meta.url));
  const parts = ['encoding', 'multi-byte', 'single-byte', 'whatwg'];
  return Object.assign({}, ...parts.map((part) => require(`@exodus/bytes/${part}.js`) as object)) as Codecs;
}

export function codecs(): Codecs {
  return (loaded ??= load());
}
