import { encodeSignedLeb128, encodeUnsignedLeb128, type Bytecode } from './binary';

/** A 32-bit integer: a compile-time constant, or bytecode that computes it. */
export type IntExpression = number | readonly Bytecode[];

/** A memory address: a run-time `index` plus a constant `offset`, as in WebAssembly loads and stores. */
export interface MemoryAddress {
  readonly index: IntExpression;
  readonly offset: number;
}

export const encodeInt = (value: IntExpression): Bytecode =>
  typeof value === 'number' ? [0x41, encodeSignedLeb128(value | 0)] : value;

function createOperator(
  opcode: number,
  foldConstants: (a: number, b: number) => number | boolean,
  identity?: number,
) {
  return (a: IntExpression, b: IntExpression): IntExpression => {
    if (typeof a === 'number' && typeof b === 'number') return Number(foldConstants(a, b));
    return b === identity ? a : [encodeInt(a), encodeInt(b), opcode];
  };
}

/** The `memarg` immediate of a load or store, with an alignment hint of 1 byte. */
export const encodeMemoryArgument = (offset: number): Bytecode => [0, encodeUnsignedLeb128(offset)];

const less = createOperator(0x49, (a, b) => a < b);

/** Unsigned 32-bit operators with constant folding. */
export const int = {
  add: createOperator(0x6a, (a, b) => a + b, 0),
  sub: createOperator(0x6b, (a, b) => a - b, 0),
  mul: createOperator(0x6c, (a, b) => a * b, 1),
  div: createOperator(0x6e, (a, b) => Math.floor(a / b), 1),
  rem: createOperator(0x70, (a, b) => a % b),
  or: createOperator(0x72, (a, b) => a | b, 0),
  shiftLeft: createOperator(0x74, (a, b) => a << b, 0),
  equal: createOperator(0x46, (a, b) => a === b),
  notEqual: createOperator(0x47, (a, b) => a !== b),
  less,
  min: (a: IntExpression, b: IntExpression): IntExpression =>
    typeof a === 'number' && typeof b === 'number'
      ? Math.min(a, b)
      : [encodeInt(a), encodeInt(b), encodeInt(less(a, b)), 0x1b],
  load: ({ index, offset }: MemoryAddress): IntExpression => [
    encodeInt(index),
    0x28,
    encodeMemoryArgument(offset),
  ],
  /** Loads an f32 or f64 and truncates it, with saturation. NaN and negative values become 0. */
  loadFloat: ({ index, offset }: MemoryAddress, elementBytes: 4 | 8): IntExpression => [
    encodeInt(index),
    elementBytes === 4 ? 0x2a : 0x2b,
    encodeMemoryArgument(offset),
    0xfc,
    elementBytes === 4 ? 0x01 : 0x03,
  ],
  store: ({ index, offset }: MemoryAddress, value: IntExpression): Bytecode => [
    encodeInt(index),
    encodeInt(value),
    0x36,
    encodeMemoryArgument(offset),
  ],
};

export const offsetAddress = ({ index, offset }: MemoryAddress, bytes: number): MemoryAddress => ({
  index,
  offset: offset + bytes,
});
