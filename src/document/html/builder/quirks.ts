import { asciiLowerCase } from '../../../util/ascii.js';
import type { DoctypeToken } from '../token.js';

const QUIRKY_PUBLIC_IDS: readonly string[] = [
  '-//w3o//dtd w3 html strict 3.0//en//',
  '-/w3c/dtd html 4.0 transitional/en',
  'html',
];

const QUIRKY_SYSTEM_ID = 'http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd';

const QUIRKY_WITHOUT_SYSTEM_ID: readonly string[] = [
  '-//w3c//dtd html 4.01 frameset//',
  '-//w3c//dtd html 4.01 transitional//',
];

const QUIRKY_PREFIXES: readonly string[] = [
  '+//silmaril//dtd html pro v0r11 19970101//',
  '-//as//dtd html 3.0 aswedit + extensions//',
  '-//advasoft ltd//dtd html 3.0 aswedit + extensions//',
  ...[
    ' 2.0 level 1',
    ' 2.0 level 2',
    ' 2.0 strict level 1',
    ' 2.0 strict level 2',
    ' 2.0 strict',
    ' 2.0',
    ' 2.1e',
    ' 3.0',
    ' 3.2 final',
    ' 3.2',
    ' 3',
    ' level 0',
    ' level 1',
    ' level 2',
    ' level 3',
    ' strict level 0',
    ' strict level 1',
    ' strict level 2',
    ' strict level 3',
    ' strict',
    '',
  ].map((version) => `-//ietf//dtd html${version}//`),
  '-//metrius//dtd metrius presentational//',
  ...['2.0 html strict', '2.0 html', '2.0 tables', '3.0 html strict', '3.0 html', '3.0 tables'].map(
    (version) => `-//microsoft//dtd internet explorer ${version}//`,
  ),
  '-//netscape comm. corp.//dtd html//',
  '-//netscape comm. corp.//dtd strict html//',
  "-//o'reilly and associates//dtd html 2.0//",
  "-//o'reilly and associates//dtd html extended 1.0//",
  "-//o'reilly and associates//dtd html extended relaxed 1.0//",
  '-//sq//dtd html 2.0 hotmetal + extensions//',
  '-//softquad software//dtd hotmetal pro 6.0::19990601::extensions to html 4.0//',
  '-//softquad//dtd hotmetal pro 4.0::19971010::extensions to html 4.0//',
  '-//spyglass//dtd html 2.0 extended//',
  '-//sun microsystems corp.//dtd hotjava html//',
  '-//sun microsystems corp.//dtd hotjava strict html//',
  ...[
    '3 1995-03-24',
    '3.2 draft',
    '3.2 final',
    '3.2',
    '3.2s draft',
    '4.0 frameset',
    '4.0 transitional',
    'experimental 19960712',
    'experimental 970421',
  ].map((version) => `-//w3c//dtd html ${version}//`),
  '-//w3c//dtd w3 html//',
  '-//w3o//dtd w3 html 3.0//',
  '-//webtechs//dtd mozilla html 2.0//',
  '-//webtechs//dtd mozilla html//',
];

/** Limited-quirks mode changes only layout, so here it is the same as no-quirks mode. */
export function setsQuirksMode({ name, publicId, systemId, forceQuirks }: DoctypeToken): boolean {
  if (forceQuirks || name !== 'html') return true;
  if (systemId !== null && asciiLowerCase(systemId) === QUIRKY_SYSTEM_ID) return true;
  if (publicId === null) return false;
  const id = asciiLowerCase(publicId);
  const isPrefix = (prefix: string): boolean => id.startsWith(prefix);
  return (
    QUIRKY_PUBLIC_IDS.includes(id) ||
    QUIRKY_PREFIXES.some(isPrefix) ||
    ((systemId ?? '') === '' && QUIRKY_WITHOUT_SYSTEM_ID.some(isPrefix))
  );
}
