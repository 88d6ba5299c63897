import { UsageError } from '../../util/errors.js';

/** The folders of `templates/`. */
export const TEMPLATES = ['basic', 'crawl', 'sitemap', 'login', 'api', 'content', 'monitor'] as const;
export type Template = (typeof TEMPLATES)[number];

export function templateCalled(name: string): Template {
  const template = TEMPLATES.find((known) => known === name);
  if (template !== undefined) return template;
  throw new UsageError(`There is no template called "${name}". The templates are: ${TEMPLATES.join(', ')}.`);
}
