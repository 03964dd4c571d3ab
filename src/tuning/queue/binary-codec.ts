// Binary encoding of plain data with typed arrays: the header length, a JSON header, then the arrays in
// order.

import * as z from 'zod';
import { InputError } from '../../util/errors';
import { checkLimit, formatMegabytes } from '../../util/limits';

const TYPED_ARRAYS = { Uint8Array, Uint16Array, Int32Array, Float64Array };
const LENGTH_PREFIX_BYTES = 4;
const ALIGNMENT_BYTES = 8;

const placeholderSchema = z.strictObject({
  typedArray: z.enum(Object.keys(TYPED_ARRAYS) as (keyof typeof TYPED_ARRAYS)[]),
  length: z.int().min(0),
});

const alignOffset = (offset: number): number => Math.ceil(offset / ALIGNMENT_BYTES) * ALIGNMENT_BYTES;

export const checkPackedSize = (bytes: number): void =>
  checkLimit('encodedBytes', bytes, `The table and its folds take ${formatMegabytes(bytes)} in the queue`);

export function packMessage(value: object): Buffer {
  const arrays: Uint8Array[] = [];
  const headerJson = JSON.stringify(value, (_, child: unknown) => {
    if (!ArrayBuffer.isView(child)) return child;
    const array = child as Uint8Array;
    arrays.push(new Uint8Array(array.buffer, array.byteOffset, array.byteLength));
    return { typedArray: array[Symbol.toStringTag], length: array.length };
  });
  const header = Buffer.concat([Buffer.alloc(LENGTH_PREFIX_BYTES), Buffer.from(headerJson)]);
  header.writeUInt32LE(header.length - LENGTH_PREFIX_BYTES);
  const segments = [header, ...arrays];
  const size = segments.reduce((sum, { length }) => sum + alignOffset(length), 0);
  checkPackedSize(size);
  const bytes = Buffer.alloc(size);
  segments.reduce((offset, segment) => (bytes.set(segment, offset), offset + alignOffset(segment.length)), 0);
  return bytes;
}

/** The typed arrays in the result are views of `buffer`. */
export function unpackMessage(buffer: ArrayBufferLike): unknown {
  const bytes = Buffer.from(buffer);
  try {
    let end = LENGTH_PREFIX_BYTES + bytes.readUInt32LE();
    return JSON.parse(bytes.toString('utf8', LENGTH_PREFIX_BYTES, end), (_, child: unknown) => {
      if (typeof child !== 'object' || child === null || !('typedArray' in child)) return child;
      const { typedArray, length } = placeholderSchema.parse(child);
      const array = new TYPED_ARRAYS[typedArray](buffer as ArrayBuffer, alignOffset(end), length);
      end = array.byteOffset + array.byteLength;
      return array;
    });
  } catch {
    throw new InputError('invalid-queue-message', 'The study is corrupt.');
  }
}
