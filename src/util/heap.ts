export interface HeapMember {
  /** Its place in the one heap that holds it. */
  heapIndex: number;
}

/** A binary heap from which any member can be removed. */
export class Heap<Member extends HeapMember> {
  private readonly members: Member[] = [];

  constructor(private readonly precedes: (a: Member, b: Member) => boolean) {}

  get first(): Member | undefined {
    return this.members.at(0);
  }

  add(member: Member): void {
    this.settle(member, this.members.push(member) - 1);
  }

  /** Does nothing if the member is not in this heap. */
  remove(member: Member): void {
    if (member.heapIndex === -1 || this.members[member.heapIndex] !== member) return;
    const last = this.members.pop();
    if (last !== undefined && last !== member) this.settle(last, member.heapIndex);
    member.heapIndex = -1;
  }

  private settle(member: Member, from: number): void {
    const { members, precedes } = this;
    let index = from;
    // A member that fills a gap mostly belongs at the bottom, so it goes there unasked, and then rises.
    for (let child = index * 2 + 1; child < members.length; child = index * 2 + 1) {
      if (child + 1 < members.length && precedes(members[child + 1], members[child])) child++;
      index = this.move(child, index);
    }
    while (index > 0 && precedes(member, members[(index - 1) >> 1])) index = this.move((index - 1) >> 1, index);
    members[index] = member;
    member.heapIndex = index;
  }

  /** Gives the place that is left empty. */
  private move(from: number, to: number): number {
    this.members[to] = this.members[from];
    this.members[to].heapIndex = to;
    return from;
  }
}
