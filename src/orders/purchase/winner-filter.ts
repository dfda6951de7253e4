const FIRST_SLOTS = 256;
// 64 MiB, for eight million winners. Past that every buyer may be one, and goes to Redis.
const MAX_SLOTS = 2 ** 24;

/** The buyers who may have an order, as a table of 32-bit hashes. It can wrongly say yes, but never wrongly no. */
export class WinnerFilter {
  private slots = new Int32Array(FIRST_SLOTS);
  private count = 0;
  private isFull = false;

  add(buyerId: string): void {
    if (this.count * 2 >= this.slots.length) this.grow();
    if (!this.isFull) this.insert(hashOf(buyerId));
  }

  mayHave(buyerId: string): boolean {
    return this.isFull || this.slots[this.slotOf(hashOf(buyerId))] !== 0;
  }

  private insert(hash: number): void {
    const slot = this.slotOf(hash);
    if (this.slots[slot] === 0) this.count++;
    this.slots[slot] = hash;
  }

  /** The slot that holds this hash, or the empty one where it would go. */
  private slotOf(hash: number): number {
    const mask = this.slots.length - 1;
    let slot = hash & mask;
    while (this.slots[slot] !== 0 && this.slots[slot] !== hash) slot = (slot + 1) & mask;
    return slot;
  }

  private grow(): void {
    this.isFull = this.slots.length === MAX_SLOTS;
    if (this.isFull) return;
    const old = this.slots;
    this.slots = new Int32Array(old.length * 2);
    this.count = 0;
    for (const hash of old) if (hash !== 0) this.insert(hash);
  }
}

/** FNV-1a with a final mix, and never 0, which marks an empty slot. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return hash ^ (hash >>> 13) || 1;
}
