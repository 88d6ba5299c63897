/** The locales in which the tests and the benchmark read back what Intl writes. */
// prettier-ignore
export const LOCALES = `
  af am ar ar-EG ar-MA ar-SA az be bg bn ca cs da de de-AT de-CH el en en-AU en-CA en-GB en-IN en-US en-ZA es es-AR es-MX
  et eu fa fi fil fr fr-CA fr-CH gu he hi hr hu hy id is it ja ka kk km ko lt lv mk ml mr ms my nb ne nl pl pt pt-PT ro ru
  sk sl sr sv sw ta te th tr uk ur uz vi zh zh-HK zh-TW
`.trim().split(/\s+/);
