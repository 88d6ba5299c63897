const BEFORE = 15;
const LENGTH = 60;

/** A short piece of `text` around `at`, on one line. */
export function excerptOf(text: string, at: number): string {
  const start = Math.max(0, at - BEFORE);
  const piece = text
    .slice(start, start + LENGTH)
    .replaceAll(/[\t\n\r ]+/g, ' ')
    .trim();
  // The cut may fall inside a surrogate pair.
  const whole = piece.replaceAll(/^\p{Cs}|\p{Cs}$/gu, '');
  return `${start > 0 ? '…' : ''}${whole}${start + LENGTH < text.length ? '…' : ''}`;
}

/** Both texts, around the first place where they differ. */
export function excerptsOfChange(before: string, after: string): [before: string, after: string] {
  let at = 0;
  while (at < before.length && before[at] === after[at]) at++;
  return [excerptOf(before, at), excerptOf(after, at)];
}
