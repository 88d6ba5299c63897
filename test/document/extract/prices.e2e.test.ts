import { describe, expect, it } from 'vitest';
import { parsePrice } from '../../../src/index.js';
import { LOCALES } from '../../support/locales.mjs';

describe('what Intl writes', () => {
  it.each(LOCALES)('is read back in %s', (locale) => {
    const misread = [];
    for (const currency of ['USD', 'EUR', 'GBP', 'JPY', 'CNY', 'INR', 'KWD', 'BRL', 'CHF', 'SEK', 'CAD', 'RUB']) {
      for (const currencyDisplay of ['symbol', 'code', 'name'] as const) {
        const format = new Intl.NumberFormat(locale, { style: 'currency', currency, currencyDisplay });
        const decimals = format.resolvedOptions().maximumFractionDigits;
        for (const amount of [1, 12.346, -1234.56, 1_234_567.89].map((one) => Number(one.toFixed(decimals)))) {
          const price = parsePrice(format.format(amount), { locale });
          if (price?.amount !== amount || price.currency !== currency) misread.push(format.format(amount));
        }
      }
    }
    expect(misread).toEqual([]);
  });
});
