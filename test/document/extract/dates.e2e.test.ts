import { describe, expect, it } from 'vitest';
import { parseDate } from '../../../src/index.js';
import { LOCALES } from '../../support/locales.mjs';

const now = new Date('2025-06-15T12:00:00Z');
const DAY = 86_400_000;

const CALENDARS = ['ja-u-ca-japanese', 'zh-TW-u-ca-roc', 'ar-SA-u-ca-islamic-umalqura', 'th-u-nu-thai'];

describe('what Intl writes', () => {
  it.each([...LOCALES, ...CALENDARS])('is read back in %s', (locale) => {
    const misread = [];
    const check = (text, date) => parseDate(text, { locale, now, timeZone: 'UTC' }) === date || misread.push(text);
    for (const dateStyle of ['full', 'long', 'medium', 'short'] as const) {
      const format = new Intl.DateTimeFormat(locale, { dateStyle, timeZone: 'UTC' });
      for (let month = 0; month < 12; month++) {
        const date = new Date(Date.UTC(2001 + 2 * month, month, 1 + ((month * 11) % 28)));
        check(format.format(date), date.toISOString().slice(0, 10));
      }
    }
    const timed = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'short', timeZone: 'UTC' });
    for (const hour of [0, 9, 12, 21]) {
      const date = new Date(Date.UTC(2024, 1, 29, hour, 5));
      check(timed.format(date), date.toISOString());
    }
    for (const style of ['long', 'short', 'narrow'] as const) {
      const format = new Intl.RelativeTimeFormat(locale, { style });
      for (const count of [-45, -21, -5, -2, -1, 1, 3]) {
        check(format.format(count, 'hour'), new Date(+now + (count * DAY) / 24).toISOString());
        check(format.format(count, 'day'), new Date(+now + count * DAY).toISOString().slice(0, 10));
        check(format.format(count, 'year'), `${2025 + count}-06-15`);
      }
    }
    check(new Intl.RelativeTimeFormat(locale, { numeric: 'auto' }).format(0, 'day'), '2025-06-15');
    expect(misread).toEqual([]);
  });
});
