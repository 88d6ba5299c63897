import { asciiLowerCase } from '../../util/ascii.js';
import { PageLimitError } from '../../util/errors.js';
import { formatCount } from '../../util/printable.js';
import { keepSpecimens } from '../../util/specimens.js';
import { Draft } from '../tree/draft.js';
import { type ElementType, elementType, nameOfType, namespaceOfType } from '../tree/element-type.js';
import { Namespace, NodeKind } from '../tree/layout.js';
import { Source } from '../tree/source.js';
import type { Tree } from '../tree/tree.js';
import { TokenDispatcher } from './dispatcher.js';
import { Kernel } from './kernel/kernel.js';
import { ContentState, contentStateIn } from './token.js';
import { Tokenizer } from './tokenizer/tokenizer.js';

const MAX_PAGE_BYTES = 512 * 1024 * 1024;

export type ScanPath = 'simd' | 'plain';

export interface FragmentContext {
  readonly name: string;
  readonly namespace: Namespace;
}

export interface ParserOptions {
  readonly scripting?: boolean;
  /** Parse as the content of this element. */
  readonly context?: FragmentContext;
  /** Leaves the kernel out, if `'plain'`. */
  readonly scanPath?: ScanPath;
}

let kernel: Kernel | undefined | null = null;

export function sharedKernel(): Kernel | undefined {
  if (kernel === null) kernel = Kernel.load();
  return kernel;
}

/** The path that pages take in this process. */
export function scanPathInUse(): ScanPath {
  return sharedKernel() === undefined ? 'plain' : 'simd';
}

export function checkPageSize(byteLength: number): void {
  if (byteLength <= MAX_PAGE_BYTES) return;
  throw new PageLimitError(`The page has ${formatCount(byteLength)} bytes, and the limit is 512 MB.`);
}

function firstStateIn(context: ElementType, scripting: boolean): ContentState {
  if (namespaceOfType(context) !== Namespace.Html) return ContentState.Data;
  const state = contentStateIn(nameOfType(context), scripting);
  // With no start tag there is no appropriate end tag, so every kind of raw text runs to the end.
  return state === ContentState.Data || state === ContentState.RcData ? state : ContentState.PlainText;
}

let hasSpecimen = false;

function parseSpecimen(): object {
  const draft = new Draft(Source.fromString('<b id=a><template>'), NodeKind.Document);
  const builder = new TokenDispatcher(draft, false);
  const tokenizer = new Tokenizer(draft, builder, undefined);
  tokenizer.run();
  return [tokenizer, builder.finish()];
}

export function parseHtml(source: Source, { scripting = false, context, scanPath }: ParserOptions = {}): Tree {
  checkPageSize(source.bytes.length);
  hasSpecimen ||= keepSpecimens(parseSpecimen);
  const ownKernel = scanPath === 'plain' ? undefined : sharedKernel();
  const draft = new Draft(source, context === undefined ? NodeKind.Document : NodeKind.Fragment, ownKernel?.scratch);
  const builder = new TokenDispatcher(draft, scripting);
  if (context !== undefined) {
    const type = elementType(draft.names.intern(asciiLowerCase(context.name)), context.namespace);
    builder.beginFragment(type, firstStateIn(type, scripting));
  }
  new Tokenizer(draft, builder, ownKernel).run();
  return builder.finish();
}
