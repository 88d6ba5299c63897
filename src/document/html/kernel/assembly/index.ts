/**
 * The kernel, in AssemblyScript. It reads the ordinary text, tags and comments of one window of a page, and stops before
 * anything that it isn't sure of.
 */
export { build } from './build';
export { forgetNames, learnName } from './name-cache';
export { beginRawText, continueRawText } from './raw-text';
export { readToken } from './tokens';
