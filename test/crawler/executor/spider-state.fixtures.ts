import { links, range, site } from '../../support/crawling.js';

export const productsOn = (count) => site({ '/': `<b>EUR</b>${links(...range(count, (n) => `/${n}`))}`, '*': '' });
