// The extractors beside their peers, in one run. Each file that this imports also runs alone.
//   --sample N    only every so many of the labelled pages, for about N in all
await import('./article/index.mjs');
await import('./markdown.mjs');
await import('./values.mjs');
await import('./growth.mjs');
