import type { RunRow } from '../../inspect/views.js';

const TIME = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
});

export function figure(amount: number): string {
  return amount.toLocaleString('en');
}

export function count(amount: number, noun: string): string {
  return `${figure(amount)} ${noun}${amount === 1 ? '' : /(?:ch|s)$/.test(noun) ? 'es' : 's'}`;
}

/** Only all is 100%, and only none is 0%. */
export function percent(share: number): string {
  if (share > 0 && share < 0.001) return '<0.1%';
  return `${Math.min(Math.round(share * 1000), share < 1 ? 999 : 1000) / 10}%`;
}

export function time(at: number): string {
  const year = new Date(at).getFullYear();
  return TIME.format(at) + (year === new Date().getFullYear() ? '' : ` (${year})`);
}

export function duration({ startedAt, stoppedAt, status }: RunRow): string {
  const end = status === 'running' ? Date.now() : stoppedAt;
  if (end === null) return '';
  const seconds = (end - startedAt) / 1000;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function size(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function describeKind({ replays }: Pick<RunRow, 'replays'>): string {
  return replays === null ? 'crawl' : `reparse of ${replays}`;
}

/** Leaves out the origin, if it is that of the page on the screen. */
export function shortenUrl(url: string, shown: string): string {
  const origin = shown.split('/', 3).join('/');
  return url.startsWith(`${origin}/`) ? url.slice(origin.length) : url;
}

function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function writeArguments({ args }: Pick<RunRow, 'args'>): string {
  return Object.entries(args)
    .map(([name, value]) => `-a ${shellWord(`${name}=${value}`)}`)
    .join(' ');
}

export function writeCommand(verb: string, { spider }: RunRow, rest: string = ''): string {
  return `weir ${verb} ${shellWord(spider)} ${rest}`.trim();
}

/** As a string literal in TypeScript. */
export function quote(text: string): string {
  return text.includes("'") ? JSON.stringify(text) : `'${JSON.stringify(text).slice(1, -1).replaceAll('\\"', '"')}'`;
}
