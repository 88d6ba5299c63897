export const N = 200_000;
export const numbered = (count, markup) => Array.from({ length: count }, (_, index) => markup(index)).join('');
