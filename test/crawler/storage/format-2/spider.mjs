import { SPIDER as STATELESS } from '../release-0452c00/shop.mjs';

/** The spider that made store/. Its field is part of what a resume restores. */
export const SPIDER = STATELESS.replace(
  '*product(page, { category }) {',
  `names = new Set();
  close() {
    console.error(\`Saw \${[...this.names].toSorted().join()}\`);
  }
  *product(page, { category }) {
    this.names.add(page.get('h1::text'));`,
);
