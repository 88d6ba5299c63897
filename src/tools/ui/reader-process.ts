/** A process that answers one question at a time. The server kills it if a query or the spider's code doesn't return. */
import { Worker } from 'node:worker_threads';
import { StoreBeingPruned } from '../../crawler/storage/process-registry.js';
import { messageOf, UsageError } from '../../util/errors.js';
import { tuneForPages } from '../../util/tuning.js';
import { maskText } from '../inspect/cells.js';
import { ANSWERERS } from './answers.js';
import { QuestionParameters } from './parameters.js';
import type { AnswerLine, Question } from './protocol.js';
import type { Asked, ReaderOrder } from './reader-messages.js';
import { Workspace } from './workspace.js';

/** On a thread, so that a reader that spins doesn't outlive a killed server, and keep prunes away. */
const ORPHAN_WATCH = `setInterval(() => {
  try { process.kill(${process.ppid}, 0); } catch { process.kill(process.pid, 'SIGKILL'); }
}, 1000);`;

let workspace: Workspace;
let current = new AbortController();

function send(line: AnswerLine): void {
  process.send?.(line);
}

async function answer({ question, parameters }: Asked): Promise<void> {
  const { signal } = (current = new AbortController());
  const report = (value: unknown): void => send({ kind: 'partial', value });
  try {
    if (!Object.hasOwn(ANSWERERS, question)) throw new UsageError(`There is no question "${question}".`);
    send({
      kind: 'whole',
      value: await ANSWERERS[question as Question](workspace, new QuestionParameters(parameters), { signal, report }),
    });
  } catch (error) {
    send({ kind: 'error', message: maskText(messageOf(error)), isTransient: error instanceof StoreBeingPruned });
  }
}

process.on('message', (order: ReaderOrder) => {
  if (order.kind === 'open') workspace = new Workspace(order.project);
  else if (order.kind === 'cancel') current.abort();
  else void answer(order);
});
process.on('disconnect', () => process.exit());
tuneForPages();
new Worker(ORPHAN_WATCH, { eval: true }).unref();
