/** The bytes that a part of a URL stands for. A stray "%" stays as it is. */
export function percentDecoded(part: string): Buffer {
  const unescape = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));
  return Buffer.from(part.replaceAll(/%([\da-f]{2})/gi, unescape), 'latin1');
}
