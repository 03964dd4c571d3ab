import type { Assembler, WasmLocal } from './assembler';
import { encodeUnsignedLeb128, V128, type Bytecode } from './binary';
import {
  encodeInt,
  encodeMemoryArgument,
  offsetAddress,
  type IntExpression,
  type MemoryAddress,
} from './integers';

export const VECTOR_BYTES = 16;

export const FLOAT_FORMATS = {
  f32: {
    opcodeIndex: 0,
    elementBytes: 4,
    laneCount: 4,
    mantissaBits: 23,
    exponentBias: 127,
    Array: Float32Array,
  },
  f64: {
    opcodeIndex: 1,
    elementBytes: 8,
    laneCount: 2,
    mantissaBits: 52,
    exponentBias: 1023,
    Array: Float64Array,
  },
} as const;

export type Precision = keyof typeof FLOAT_FORMATS;
export type FloatFormat = (typeof FLOAT_FORMATS)[Precision];

/** Each instruction's opcode for f32x4 and for f64x2. */
const OPCODES = {
  add: [228, 240],
  sub: [229, 241],
  mul: [230, 242],
  div: [231, 243],
  min: [234, 246],
  max: [235, 247],
  abs: [224, 236],
  sqrt: [227, 239],
  floor: [104, 117],
  less: [67, 73],
  fusedMultiplyAdd: [261, 263],
  and: [78, 78],
  andNot: [79, 79],
  or: [80, 80],
  xor: [81, 81],
  select: [82, 82],
  shiftLeft: [171, 203],
  shiftRight: [173, 205],
  subtractBits: [177, 209],
  int32Splat: [17, 17],
  int32Add: [174, 174],
  int32Mul: [181, 181],
  int32ShiftRight: [173, 173],
  int32ToFloat: [250, 254],
  load: [0, 0],
  loadSplat: [9, 10],
  store: [11, 11],
  storeLane: [90, 91],
  constant: [12, 12],
  shuffle: [13, 13],
} as const;

type Instruction = keyof typeof OPCODES;

/** A vector in a local, or a constant that is broadcast to every lane. */
export type VectorOperand = WasmLocal | number;

/** Emits vector instructions in one precision. Each result is stored in a new local. */
export class SimdEmitter {
  private readonly invariants = new Map<string | number, WasmLocal>();

  constructor(
    readonly assembler: Assembler,
    readonly format: FloatFormat,
  ) {}

  emitOp(name: Instruction, ...args: VectorOperand[]): WasmLocal {
    return this.emitInstruction(
      name,
      args.map((arg) => this.toLocal(arg)),
    );
  }

  /** a · b + c */
  multiplyAdd(a: VectorOperand, b: VectorOperand, c: VectorOperand): WasmLocal {
    return this.emitOp('fusedMultiplyAdd', a, b, c);
  }

  emitShift(
    name: 'shiftLeft' | 'shiftRight' | 'int32ShiftRight',
    value: VectorOperand,
    bits: number,
  ): WasmLocal {
    return this.emitInstruction(name, [this.toLocal(value), encodeInt(bits)]);
  }

  /** Declares a local that `setLocal` may reassign. */
  declareMutable(initial: VectorOperand): WasmLocal {
    return this.assembler.declareLocal(V128, this.toLocal(initial));
  }

  splatInt32(value: IntExpression): WasmLocal {
    return this.emitInstruction('int32Splat', encodeInt(value));
  }

  getConstant(lanes: Float32Array | Float64Array | Int32Array): WasmLocal {
    const bytes = new Uint8Array(lanes.buffer);
    return this.getInvariant(bytes.join(), () =>
      this.assembler.hoistLocal(V128, [this.encodeOpcode('constant'), bytes]),
    );
  }

  load({ index, offset }: MemoryAddress): WasmLocal {
    return this.emitInstruction('load', encodeInt(index), encodeMemoryArgument(offset));
  }

  /** Loads one element into every lane. */
  loadSplat({ index, offset }: MemoryAddress): WasmLocal {
    return this.emitInstruction('loadSplat', encodeInt(index), encodeMemoryArgument(offset));
  }

  /** `loadSplat` hoisted to the prologue, for an element that the function does not write. */
  loadInvariant(offset: number): WasmLocal {
    return this.getInvariant(`at ${offset}`, () =>
      this.assembler.hoistLocal(V128, [
        encodeInt(0),
        this.encodeOpcode('loadSplat'),
        encodeMemoryArgument(offset),
      ]),
    );
  }

  store({ index, offset }: MemoryAddress, value: VectorOperand): void {
    this.assembler.emit(
      encodeInt(index),
      this.toLocal(value),
      this.encodeOpcode('store'),
      encodeMemoryArgument(offset),
    );
  }

  storeFirstLane({ index, offset }: MemoryAddress, value: WasmLocal): void {
    this.assembler.emit(
      encodeInt(index),
      value,
      this.encodeOpcode('storeLane'),
      encodeMemoryArgument(offset),
      0,
    );
  }

  copy(destination: MemoryAddress, source: MemoryAddress, vectorCount: number): void {
    for (let byteOffset = 0; byteOffset < vectorCount * VECTOR_BYTES; byteOffset += VECTOR_BYTES) {
      this.store(offsetAddress(destination, byteOffset), this.load(offsetAddress(source, byteOffset)));
    }
  }

  /** Transposes a `laneCount` × `laneCount` block by interleaving halves log₂(`laneCount`) times. */
  transpose(rows: WasmLocal[]): WasmLocal[] {
    const half = this.format.laneCount / 2;
    let vectors = rows;
    for (let round = 1; round < this.format.laneCount; round *= 2) {
      vectors = vectors.slice(0, half).flatMap((first, index, firstHalf) => {
        const second = vectors[index + firstHalf.length];
        return [this.interleave(first, second, 0), this.interleave(first, second, half)];
      });
    }
    return vectors;
  }

  private interleave(a: WasmLocal, b: WasmLocal, firstLane: number): WasmLocal {
    const { elementBytes } = this.format;
    const shuffleIndices = Array.from({ length: VECTOR_BYTES }, (_, byte) => {
      const lane = Math.floor(byte / elementBytes);
      return (lane % 2) * VECTOR_BYTES + (firstLane + (lane >> 1)) * elementBytes + (byte % elementBytes);
    });
    return this.emitInstruction('shuffle', [a, b], shuffleIndices);
  }

  private toLocal(value: VectorOperand): WasmLocal {
    if (typeof value !== 'number') return value;
    // Map keys do not distinguish −0 from 0.
    return this.getInvariant(Object.is(value, -0) ? '-0' : value, () =>
      this.getConstant(new this.format.Array(this.format.laneCount).fill(value)),
    );
  }

  private getInvariant(key: string | number, createLocal: () => WasmLocal): WasmLocal {
    let variable = this.invariants.get(key);
    if (!variable) this.invariants.set(key, (variable = createLocal()));
    return variable;
  }

  private emitInstruction(name: Instruction, operands: Bytecode, immediates: Bytecode = []): WasmLocal {
    return this.assembler.declareLocal(V128, [operands, this.encodeOpcode(name), immediates]);
  }

  private encodeOpcode(name: Instruction): Bytecode {
    return [0xfd, encodeUnsignedLeb128(OPCODES[name][this.format.opcodeIndex])];
  }
}
