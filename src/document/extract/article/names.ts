/** From a byline as it is written to the names in it. */
import { toLine } from './text.js';

/** "By", and its like in other languages. */
const BY =
  /^(?:(?:(?:written|posted|published|created|submitted|started|reported|words|story|text|article|recipe|geschrieben|verfasst|écrit|publié|escrito|publicado|scritto|geschreven)\s+)?(?:by|von|par|por|door|di|av|af)(?:\s*:\s*|\s+)|(?:authors?(?:\(s\))?|autor(?:in|a|e|en)?|auteure?|автор|yazar|penulis|text|作者|著者|记者|記者|文|글|الكاتب)\s*[:：/]\s*|(?:written by|author|بقلم|מאת|โดย|oleh|από)\s+)/iu;

/** "By" further on in a line, as in "Posted on 3 May by Ann Lee". */
const LATER_BY = /(?:[\d|·•,]|ago|posted|published|written)\s*by\s+/i;

/** Where a byline goes on to a date, a job or something else. */
const AFTER_NAMES =
  /\s*[|·•/｜]|\s[-–—]\s|\s(?:on|in|at|am|le|el|em|for|updated|published|posted|last|reviewed|edited|follow|says|said|wrote)(?:\s|:|$)|,?\s(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?\s\d|,?\s\(?\d|\s[@<]|\s?来源/i;

const NOT_A_NAME =
  /^(?:https?:|www\.|[@#\d\s.,:-]+$|(?:by|authors?|about(?: the)? authors?|written by|unknown|null|last|posted|published|updated)$|[a-z]+\.[a-z]+\.[a-z]+$)|\S@\S+\./i;
const MAX_NAMES_LENGTH = 200;

export function startsByline(text: string): boolean {
  return BY.test(text) || LATER_BY.test(text);
}

/** Whether the text only announces a name, which is in the next block. */
export function isBylineLabel(text: string): boolean {
  return `${text} `.replace(BY, '').trim() === '';
}

/** A declared value, without "By". It is empty if the value is an address or a placeholder. */
export function readDeclaredNames(value: string): string {
  const names = value.replace(BY, '');
  return NOT_A_NAME.test(names) || names.length > MAX_NAMES_LENGTH ? '' : names;
}

/** The names in a visible byline, or an empty string. */
export function readByline(text: string): string {
  const line = toLine(text);
  const later = BY.test(line) ? null : LATER_BY.exec(line);
  const rest = later === null ? line.replace(BY, '') : line.slice(later.index + later[0].length);
  return readDeclaredNames(rest.split(AFTER_NAMES, 1)[0].replace(/^[,:;–—-]+ ?|[\s,:;–—-]{1,9}$/g, ''));
}
