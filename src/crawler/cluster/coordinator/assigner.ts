import type { Errand } from './errand.js';
import type { Member } from './member.js';

const MAX_ALLOWANCE_MS = 120_000;

function idler(a: Member, b: Member): Member {
  const difference = a.leases.size / a.slots - b.leases.size / b.slots || a.lastGivenAt - b.lastGivenAt;
  return difference <= 0 ? a : b;
}

/** Holds errands until a worker has a slot for them, so that none waits in Redis. */
export class Assigner {
  private waiting: Errand[] = [];
  private suspects: Errand[] = [];
  /** It gets nothing new, so that a suspect can have it to itself. */
  private emptying: Member | undefined;

  constructor(private readonly members: ReadonlyMap<string, Member>) {}

  /** How many more errands could start at once. It is negative if some are waiting. */
  get spare(): number {
    let free = 0;
    for (const member of this.members.values()) if (member !== this.emptying) free += member.free;
    return free - this.waiting.length - this.suspects.length;
  }

  add(errand: Errand): void {
    (errand.isAlone ? this.suspects : this.waiting).push(errand);
  }

  /** For one that was not begun in time. The line may be slow, so it gets longer. */
  addAgain(errand: Errand): void {
    errand.allowanceMs = Math.min(errand.allowanceMs * 2, MAX_ALLOWANCE_MS);
    (errand.isAlone ? this.suspects : this.waiting).unshift(errand);
  }

  assign(): void {
    this.emptying = undefined;
    while (this.suspects.length > 0 && this.emptying === undefined) {
      const member = this.idlest();
      // With every slot in use, the next that comes free must not go to another errand.
      if (member === undefined) return;
      if (member.leases.size > 0) this.emptying = member;
      else this.give(this.suspects, member);
    }
    while (this.waiting.length > 0) {
      const member = this.idlest();
      if (member === undefined) return;
      this.give(this.waiting, member);
    }
  }

  withdraw(isUnwanted: (errand: Errand) => boolean): void {
    const kept = (errand: Errand): boolean => {
      if (!isUnwanted(errand)) return true;
      errand.tell({ kind: 'withdrawn' });
      return false;
    };
    this.waiting = this.waiting.filter(kept);
    this.suspects = this.suspects.filter(kept);
  }

  private idlest(): Member | undefined {
    let best: Member | undefined;
    for (const member of this.members.values())
      if (member.free > 0 && member !== this.emptying) best = idler(best ?? member, member);
    return best;
  }

  private give(line: Errand[], member: Member): void {
    const [errand] = line.splice(0, 1);
    if (errand.isStillDue()) member.give(errand);
    else errand.tell({ kind: 'withdrawn' });
  }
}
