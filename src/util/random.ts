/** Shifts and multipliers of a 32-bit integer hash with full avalanche. */
export const HASH_ROUNDS = [
  { shift: 16, multiplier: 0x21f0aaad },
  { shift: 15, multiplier: 0x735a2d97 },
] as const;
export const HASH_LAST_SHIFT = 15;

const [FIRST_ROUND, SECOND_ROUND] = HASH_ROUNDS;
const GOLDEN_RATIO = 0x9e3779b9;

export function hash32(value: number): number {
  let bits = Math.imul(value ^ (value >>> FIRST_ROUND.shift), FIRST_ROUND.multiplier);
  bits = Math.imul(bits ^ (bits >>> SECOND_ROUND.shift), SECOND_ROUND.multiplier);
  return bits ^ (bits >>> HASH_LAST_SHIFT);
}

export function hashText(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = hash32((hash + text.charCodeAt(index)) | 0);
  return hash;
}

/** A seeded generator (SplitMix32). Each `streamName` gives an independent sequence. */
export class Random {
  private counter: number;

  constructor(seed: number, streamName: string) {
    this.counter = hashText(`${seed} ${streamName}`);
  }

  nextInt32(): number {
    this.counter = (this.counter + GOLDEN_RATIO) | 0;
    return hash32(this.counter);
  }

  /** Uniform in [0, 1). */
  nextUniform(): number {
    return (this.nextInt32() >>> 0) / 2 ** 32;
  }

  /** Standard normal, by the Box–Muller transform. */
  nextNormal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.nextUniform())) * Math.cos(2 * Math.PI * this.nextUniform());
  }

  shuffle(items: Int32Array): void {
    for (let lastIndex = items.length - 1; lastIndex > 0; lastIndex--) {
      const swapIndex = (this.nextUniform() * (lastIndex + 1)) | 0;
      const item = items[lastIndex];
      items[lastIndex] = items[swapIndex];
      items[swapIndex] = item;
    }
  }
}
