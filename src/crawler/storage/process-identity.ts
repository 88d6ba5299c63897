import { readFileSync } from 'node:fs';
import { codeOf } from '../../util/errors.js';

export interface ProcessIdentity {
  readonly pid: number;
  readonly birth: string | null;
}

/** On Linux, tells a process from a later one with the same id, and from its own unreaped remains. */
function birthOf(pid: number): string | null {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    // proc_pid_stat(5): the state is field 3, and the start time is field 22.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'latin1').trim();
    return fields[0] === 'Z' ? 'dead' : `${boot} ${fields[19]}`;
  } catch {
    return null;
  }
}

export function isAlive({ pid, birth }: ProcessIdentity): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  return (birthOf(pid) ?? birth) === birth;
}

export function thisProcess(): ProcessIdentity {
  return { pid: process.pid, birth: birthOf(process.pid) };
}
