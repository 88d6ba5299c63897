/** Judges the names in a page's markup: which ones a person would rely on, and which a build tool has made up. */

/** Classes that say how an element looks, and not what it is. */
const STYLE_CLASS =
  /[:[/!]|^-?(?:[mp][trblxyse]?|[wh]|gap|col|row|z|d|fs|fw|bg|text|font|flex|grid|border|rounded|shadow|items|justify|align|leading|tracking|space|order|min|max|is|has|u)-|^(?:flex|grid|block|inline|hidden|relative|absolute|row|col|container|wrap(?:per)?|inner|outer|clearfix|left|right|center|bold|small|large|active|first|last|odd|even|truncate)$/;
const TOOL_PREFIX =
  /^(?:css|sc|jsx|svelte|emotion|astro|ng-tns|_ng\w+|data-v|jss|tw)-?[\w-]*\d|^(?:css|sc|svelte|astro)-[a-zA-Z]{5,8}$/;
/** The end of a name from CSS modules, such as `Price_amount__x7Yq2`. */
const HASHED_END = /^(.*?[a-z]{3}[-_]+)(?=[a-z]*\d|[a-z]*[A-Z]|[\da-zA-Z]{5}$(?<=__.{5}))[\da-zA-Z]{4,}$/;

function isRandom(part: string): boolean {
  if (/\d/.test(part)) return part.length >= 3 && !/^(?:[a-zA-Z]{3,}\d{1,2}|\d{1,2}[a-z]{1,2})$/.test(part);
  const letters = part.replace(/^[A-Z]+$/, (all) => all.toLowerCase());
  return (
    letters.length >= 4 && (/[A-Z].?[A-Z]|[a-z][A-Z]$/.test(letters) || /^[^aeiouy]{5,}$|[^aeiouyA-Z]{6}/.test(letters))
  );
}

/** Whether a name is likely to change with the site's next release, or from one page to the next. */
export function isGenerated(name: string): boolean {
  return TOOL_PREFIX.test(name) || name.split(/[^\da-zA-Z]+/).some(isRandom);
}

export function isStyleClass(name: string): boolean {
  return STYLE_CLASS.test(name);
}

/** The part of a generated name that its author wrote, if there is one. */
export function findStem(name: string): string | undefined {
  const stem = HASHED_END.exec(name)?.[1];
  return stem === undefined || TOOL_PREFIX.test(name) || isGenerated(stem) ? undefined : stem;
}

/** The words of a name, in lower case: `productPrice-now` has three. */
export function splitName(name: string): string[] {
  const written = isGenerated(name) ? (findStem(name) ?? '') : name;
  return written
    .replaceAll(/([a-z])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^\p{L}]+/u)
    .filter((word) => word.length > 1);
}
