/** Takes the secrets out of what a callback gets. */
import { isSecretResponseHeader } from '../../../util/secret-names.js';
import { editBody, readBodyText } from '../body.js';
import { mapStrings, type SavedBody, type SavedResponse, type SnapshotInput } from '../format.js';
import { restoreHeaders } from '../input.js';
import type { SpiderArguments } from './arguments.js';
import { blankUrlSecrets, type SecretFinder } from './finder.js';
import { buildStandIn } from './secrets.js';

type Message = Pick<SavedResponse, 'url' | 'headers' | 'body'>;

export function findInputSecrets(
  { request, failure, files, response }: SnapshotInput,
  finder: SecretFinder,
  args: SpiderArguments,
): void {
  const messages: Message[] = response === undefined ? [] : [response, ...(response.rendering?.captured ?? [])];
  for (const { headers } of messages) finder.readResponseHeaders(restoreHeaders(headers));
  const heads = [
    request,
    failure,
    files,
    response?.rendering?.movedTo,
    messages.map(({ url, headers }) => [url, headers]),
  ];
  for (const text of [JSON.stringify(heads), ...messages.map(({ body }) => readBodyText(body))]) {
    finder.readText(text);
    args.search(text);
  }
}

export function scrubInput({ request, failure, files, response }: SnapshotInput, finder: SecretFinder): SnapshotInput {
  const scrub = (text: string): string => blankUrlSecrets(finder.replace(text));
  const scrubBody = (body: SavedBody): SavedBody => editBody(body, scrub);
  /** For a value whose place makes it a secret, however short it is. */
  const blank = (value: string): string => {
    const scrubbed = scrub(value);
    return scrubbed === value ? buildStandIn(value) : scrubbed;
  };
  const scrubHeader = (name: string, value: string): string => {
    if (name === 'cookie') return value.replaceAll(/(?<==)[^;]+/g, blank);
    if (name === 'set-cookie') return value.replace(/(?<==)[^;]*/, blank);
    return isSecretResponseHeader(name) ? blank(value) : scrub(value);
  };
  const scrubMessage = <Saved extends Message>(message: Saved): Saved => ({
    ...message,
    url: scrub(message.url),
    headers: restoreHeaders(message.headers).map(([name, value]) => `${name}: ${scrubHeader(name, value)}`),
    body: scrubBody(message.body),
  });

  const { url, data, session, redirectedFrom, render, headers, body } = request;
  const rendering = response?.rendering;
  return {
    request: {
      ...request,
      ...mapStrings({ url, data, session, redirectedFrom, render }, scrub),
      headers:
        headers && Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, scrubHeader(name, value)])),
      // A form's body is spelt like a query.
      body: body && editBody(body, (text) => scrub(`?${text}`).slice(1)),
    },
    failure: failure && { ...failure, url: scrub(failure.url), message: scrub(failure.message) },
    files: mapStrings(files, scrub),
    response: response && {
      ...scrubMessage(response),
      rendering: rendering && {
        ...rendering,
        movedTo: mapStrings(rendering.movedTo, scrub),
        captured: rendering.captured.map(scrubMessage),
      },
    },
  };
}
