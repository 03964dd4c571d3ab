// An encoder for the subset of the WebAssembly binary format that the kernels use.

/** Arbitrarily nested bytes, so that concatenation does not copy. */
export type Bytecode = number | Uint8Array | readonly Bytecode[];

export const I32 = 0x7f;
export const V128 = 0x7b;
export const END = 0x0b;
export const PAGE_BYTES = 65536;
export const MAX_PAGES = 65536;

export function encodeUnsignedLeb128(value: number): Bytecode {
  return value < 0x80 ? value : [(value & 0x7f) | 0x80, encodeUnsignedLeb128(value >>> 7)];
}

export function encodeSignedLeb128(value: number): Bytecode {
  return value >= -0x40 && value < 0x40
    ? value & 0x7f
    : [(value & 0x7f) | 0x80, encodeSignedLeb128(value >> 7)];
}

export interface WasmFunction {
  readonly name: string;
  readonly locals: readonly number[];
  readonly body: Bytecode;
}

let outputBuffer = new Uint8Array(PAGE_BYTES);

/** Returns the end offset. Bytes beyond the end of `outputBuffer` are counted but not written. */
function writeBytes(parts: readonly Bytecode[], start: number): number {
  let end = start;
  for (let index = 0; index < parts.length; index++) {
    const part = parts[index];
    if (typeof part === 'number') outputBuffer[end++] = part;
    else if (!(part instanceof Uint8Array)) end = writeBytes(part, end);
    else if ((end += part.length) <= outputBuffer.length) outputBuffer.set(part, end - part.length);
  }
  return end;
}

function flattenBytecode(code: Bytecode): Uint8Array<ArrayBuffer> {
  const length = writeBytes([code], 0);
  if (length <= outputBuffer.length) return outputBuffer.slice(0, length);
  outputBuffer = new Uint8Array(2 * length);
  return flattenBytecode(code);
}

const encodeVector = (items: readonly Bytecode[] | Uint8Array): Bytecode => [
  encodeUnsignedLeb128(items.length),
  items,
];
const encodeWithSize = (code: Bytecode): Bytecode => encodeVector(flattenBytecode(code));
const encodeName = (value: string): Bytecode => encodeVector(new TextEncoder().encode(value));
const encodeSection = (id: number, entries: readonly Bytecode[]): Bytecode => [
  id,
  encodeWithSize(encodeVector(entries)),
];

/** Every function takes this many 32-bit integers and returns nothing. */
export const PARAMETER_COUNT = 4;
/** Index of the only imported function, `engine.dispatch`. The module's functions follow it. */
export const DISPATCH_FUNCTION_INDEX = 0;

/** A module that imports `engine.memory` and `engine.dispatch`, and exports each function by name. */
export function encodeModule(
  functions: readonly WasmFunction[],
  isMemoryShared: boolean,
): Uint8Array<ArrayBuffer> {
  const magicAndVersion = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
  const signature = [0x60, encodeVector(Array<number>(PARAMETER_COUNT).fill(I32)), encodeVector([])];
  const imports = [
    [encodeName('engine'), encodeName('dispatch'), 0x00, 0],
    [
      encodeName('engine'),
      encodeName('memory'),
      0x02,
      isMemoryShared ? 0x03 : 0x01,
      1,
      encodeUnsignedLeb128(MAX_PAGES),
    ],
  ];
  const typeIndices = functions.map(() => 0);
  const exports = functions.map(({ name }, index) => [
    encodeName(name),
    0x00,
    encodeUnsignedLeb128(DISPATCH_FUNCTION_INDEX + 1 + index),
  ]);
  const bodies = functions.map(({ locals, body }) =>
    encodeWithSize([encodeVector(locals.map((type) => [1, type])), body, END]),
  );
  const sections = [
    encodeSection(1, [signature]),
    encodeSection(2, imports),
    encodeSection(3, typeIndices),
    encodeSection(7, exports),
    encodeSection(10, bodies),
  ];
  return flattenBytecode([magicAndVersion, sections]);
}
