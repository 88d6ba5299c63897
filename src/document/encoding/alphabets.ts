/** Whether the accented letters of a text belong to one language. Misread ones are a mixture, such as `ý`, `þ` and `ç`. */

/** The non-ASCII letters of each language written in Latin script, in lower case. */
// prettier-ignore
const ALPHABETS = Object.values({
  catalan: 'àçèéíïòóúü', croatian: 'čćđšž', czech: 'áčďéěíňóřšťúůýž', danish: 'åæéø', dutch: 'áèéëíïóöü',
  estonian: 'äõöšüž', french: 'àâçèéêëîïôœùûü', german: 'äéößü', hungarian: 'áéíóöőúüű', icelandic: 'áæðéíóöúýþ',
  italian: 'àèéìòù', latvian: 'āčēģīķļņšūž', lithuanian: 'ąčėęįšūųž', polish: 'ąćęłńóśźż', portuguese: 'àáâãçéêíóôõú',
  romanian: 'ăâîşșţț', slovak: 'áäčďéíĺľňóôŕšťúýž', spanish: 'áéíñóúü', swedish: 'åäéö', turkish: 'âçğıİîöşûü',
});

/** Spellings that no language has, and that consonants such as č, ň and ţ give when read as Western letters. */
const UNSPELLABLE = /[èò][aeou]|(?<![a-zà-ÿ])[èð][a-z]|[a-z]þ|ã[b-df-nprt-z]|ŕ(?![a-zà-ž])/gi;

/** How many of a text's non-ASCII Latin letters the best-fitting language can't account for. */
export function countMisfits(text: string): number {
  const counts = new Map<string, number>();
  let total = 0;
  for (const [letter] of text.matchAll(/[À-ÖØ-öø-ɏ]/g)) {
    const lower = letter === 'İ' ? letter : letter.toLowerCase();
    counts.set(lower, (counts.get(lower) ?? 0) + 1);
    total++;
  }
  if (total === 0) return 0;
  const fitting = (alphabet: string): number =>
    alphabet.split('').reduce((sum, letter) => sum + (counts.get(letter) ?? 0), 0);
  return total - Math.max(...ALPHABETS.map(fitting)) + (text.match(UNSPELLABLE)?.length ?? 0);
}
