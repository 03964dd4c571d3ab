// The safetensors format: the header's length in 8 bytes, a JSON header, then the tensors' bytes.

import * as z from 'zod';
import { parseJson } from '../document/json';
import { InputError } from '../util/errors';
import { checkLimit, formatMegabytes } from '../util/limits';
import { quoteString } from '../util/text';

const TYPED_ARRAYS_BY_DTYPE = { F64: Float64Array, F32: Float32Array, I32: Int32Array, BOOL: Uint8Array };
const LENGTH_PREFIX_BYTES = 8;

export interface StoredTensor {
  readonly dtype: keyof typeof TYPED_ARRAYS_BY_DTYPE;
  readonly shape: readonly number[];
  readonly values: ArrayLike<number>;
}

const entrySchema = z.object({
  dtype: z.enum(['F64', 'F32', 'BOOL']),
  shape: z.array(z.int().min(0)),
  data_offsets: z.tuple([z.int().min(0), z.int().min(0)]),
});

export function encodeSafetensors(tensors: ReadonlyMap<string, StoredTensor>): Uint8Array {
  let end = 0;
  const entries = [...tensors].map(([name, { dtype, shape, values }]) => {
    const bytes = new Uint8Array(new TYPED_ARRAYS_BY_DTYPE[dtype](values).buffer);
    return { name, bytes, entry: { dtype, shape, data_offsets: [end, (end += bytes.length)] } };
  });
  const json = new TextEncoder().encode(
    JSON.stringify(Object.fromEntries(entries.map(({ name, entry }) => [name, entry]))),
  );
  const headerBytes = Math.ceil(json.length / LENGTH_PREFIX_BYTES) * LENGTH_PREFIX_BYTES;
  const dataOffset = LENGTH_PREFIX_BYTES + headerBytes;

  const file = new Uint8Array(dataOffset + end).fill(' '.charCodeAt(0), LENGTH_PREFIX_BYTES, dataOffset);
  new DataView(file.buffer).setBigUint64(0, BigInt(headerBytes), true);
  file.set(json, LENGTH_PREFIX_BYTES);
  for (const { bytes, entry } of entries) file.set(bytes, dataOffset + entry.data_offsets[0]);
  return file;
}

/** Throws an `InputError` for invalid bytes. The caller adds the file name to the message. */
export function decodeSafetensors(file: Uint8Array): Map<string, StoredTensor> {
  const view = new DataView(file.buffer, file.byteOffset, file.length);
  const dataOffset =
    LENGTH_PREFIX_BYTES + (file.length < LENGTH_PREFIX_BYTES ? 0 : Number(view.getBigUint64(0, true)));
  if (dataOffset > file.length) throw new InputError('corrupt-file', 'Its header is longer than the file.');
  checkLimit('documentBytes', dataOffset, `Its header is ${formatMegabytes(dataOffset)}`);
  const header = parseJson(new TextDecoder().decode(file.subarray(LENGTH_PREFIX_BYTES, dataOffset)));
  const tensors = new Map<string, StoredTensor>();
  // Without this budget, overlapping tensors could allocate many times the file's size.
  let remainingBytes = file.length - dataOffset;
  for (const [name, entry] of Object.entries(header ?? {})) {
    if (name === '__metadata__') continue;
    const { data } = entrySchema.safeParse(entry);
    if (!data)
      throw new InputError(
        'corrupt-file',
        `${quoteString(name)} is not a tensor of F32 or F64 with "shape" and "data_offsets".`,
      );
    const { dtype, shape, data_offsets: offsets } = data;
    const bytes = file.subarray(dataOffset + offsets[0], dataOffset + offsets[1]);
    const expectedBytes = shape.reduce(
      (product, size) => product * size,
      TYPED_ARRAYS_BY_DTYPE[dtype].BYTES_PER_ELEMENT,
    );
    if (bytes.length !== expectedBytes || (remainingBytes -= expectedBytes) < 0)
      throw new InputError(
        'corrupt-file',
        `The tensor ${quoteString(name)} does not have the bytes that its shape needs.`,
      );
    tensors.set(name, {
      dtype,
      shape,
      values: new TYPED_ARRAYS_BY_DTYPE[dtype](new Uint8Array(bytes).buffer),
    });
  }
  return tensors;
}
