import { SYSTEM_CLOCK, Waits } from '../../../util/clock.js';
import type { Frame } from '../frames.js';
import { type Bulletin, clock, type Receipt, type Report } from '../protocol.js';
import { Assigner } from './assigner.js';
import type { Errand } from './errand.js';
import { type Lease, Member } from './member.js';

/** A worker is given up after a silence of `timeoutMs`, kept within these. */
const LEAST_SILENCE_MS = 4000;
const MOST_SILENCE_MS = 10_000;
/** How long a worker is told that it is dismissed, each time that it is heard. */
const DISMISSAL_MS = 10_000;

export interface FleetParts {
  readonly timeoutMs: number;
  readonly courierFor: (worker: string) => Member['courier'];
  readonly onNote: (line: string) => void;
}

/** The workers of one run: who has joined, who has what, and what becomes of it when one is lost. */
export class Fleet {
  onRoom: () => void = () => {};
  /** The fields of the spider that callbacks have changed. */
  readonly changedFields: Set<string> = new Set();
  private readonly members: Map<string, Member> = new Map();
  /** When each was last heard. Nothing more that they say counts. */
  private readonly dismissed: Map<string, number> = new Map();
  private readonly assigner: Assigner = new Assigner(this.members);
  private readonly clearings: Set<Promise<void>> = new Set();
  /** Each ends the wait of a lost download. */
  private readonly lingering: Waits = new Waits(SYSTEM_CLOCK);
  private state: 'running' | 'draining' | 'abandoned' = 'running';

  constructor(private readonly parts: FleetParts) {}

  get spare(): number {
    return this.assigner.spare;
  }

  get size(): number {
    return this.members.size;
  }

  get isRunning(): boolean {
    return this.state === 'running';
  }

  get receipts(): Bulletin['receipts'] {
    const receipts: Record<string, Receipt> = {};
    for (const [id, heardAt] of this.dismissed) if (clock() - heardAt < DISMISSAL_MS) receipts[id] = 'dismissed';
    for (const [id, member] of this.members) receipts[id] = member.frames.receipt;
    return receipts;
  }

  add(errand: Errand): Errand {
    this.assigner.add(errand);
    this.assign();
    return errand;
  }

  /** Takes what came in `elapsedMs` of listening. */
  hear(frames: readonly Frame[], elapsedMs: number): void {
    for (const member of this.members.values()) member.silentMs += elapsedMs;
    for (const frame of frames) this.read(frame);
    const patienceMs = Math.min(Math.max(this.parts.timeoutMs, LEAST_SILENCE_MS), MOST_SILENCE_MS);
    for (const [id, member] of this.members) if (member.silentMs > patienceMs) this.giveUp(id, member);
    this.assign();
    this.onRoom();
  }

  /** Starts no more downloads, and waits for nothing that may never come. */
  drain(): void {
    if (this.state === 'running') this.state = 'draining';
    this.lingering.endAll();
    this.assign();
  }

  /** Ends every errand. */
  abandon(): void {
    this.state = 'abandoned';
    this.drain();
    for (const { leases } of this.members.values()) {
      for (const { errand } of leases.values()) errand.tell({ kind: 'lost', cause: 'the run was stopped' });
      leases.clear();
    }
  }

  async close(): Promise<void> {
    for (const [id, member] of this.members) this.dismiss(id, member, () => {});
    await Promise.all(this.clearings);
  }

  private assign(): void {
    if (this.state !== 'running') {
      const canCall = this.state === 'draining' && [...this.members.values()].some(({ slots }) => slots > 0);
      this.assigner.withdraw(({ holdsLease }) => holdsLease || !canCall);
    }
    this.assigner.assign();
  }

  private read(frame: Frame): void {
    const { worker: id } = frame;
    if (this.dismissed.has(id)) return void this.dismissed.set(id, clock());
    const member = this.members.get(id) ?? new Member(id.replace(/-\w+$/, ''), this.parts.courierFor(id));
    this.members.set(id, member);
    member.silentMs = 0;
    for (const report of member.frames.read(frame)) if (this.members.has(id)) this.heed(id, member, report);
  }

  private heed(id: string, member: Member, report: Report): void {
    const { onNote } = this.parts;
    switch (report.kind) {
      case 'status':
        member.slots = report.slots;
        if (report.slots > 0 && !member.hasJoined) onNote(`Worker ${member.name} has joined.`);
        member.hasJoined ||= report.slots > 0;
        return member.lapsedAt(report.at).forEach((errand) => this.assigner.addAgain(errand));
      case 'note':
        return onNote(`Worker ${member.name}: ${report.line}`);
      case 'fields':
        return report.changed.forEach((name) => this.changedFields.add(name));
      case 'left':
        if (report.problem !== undefined) onNote(`Worker ${member.name} has stopped. ${report.problem}`);
        else if (this.state === 'running') onNote(`Worker ${member.name} has left.`);
        for (const { errand } of member.leases.values()) errand.tell({ kind: 'returned' });
        return this.dismiss(id, member, () => {});
      default:
        return member.hear(report.id, report);
    }
  }

  private giveUp(id: string, member: Member): void {
    const cause = `worker ${member.name} fell silent`;
    const seconds = Math.round(member.silentMs / 1000);
    this.parts.onNote(`Worker ${member.name} has been silent for ${seconds} s. What it was doing will be done again.`);
    const now = clock();
    this.dismiss(id, member, (unseen) => {
      for (const lease of member.leases.values()) {
        if (!lease.isTaken && unseen.has(lease.id) && lease.lapsesAt < now) lease.errand.tell({ kind: 'returned' });
        else this.lose(lease, cause);
      }
    });
  }

  private dismiss(id: string, member: Member, onCleared: (unseen: ReadonlySet<number>) => void): void {
    this.members.delete(id);
    this.dismissed.set(id, clock());
    const clearing = member.courier
      .close()
      .then(onCleared)
      .finally(() => this.clearings.delete(clearing));
    this.clearings.add(clearing);
  }

  /** A silent worker may only be cut off or frozen, so its download keeps the host's turn until it must have ended. */
  private lose({ errand, lapsesAt }: Lease, cause: string): void {
    const waitMs = errand.holdsLease && this.state === 'running' ? lapsesAt + this.parts.timeoutMs - clock() : 0;
    this.lingering.after(Math.max(waitMs, 0), () => errand.tell({ kind: 'lost', cause }));
  }
}
