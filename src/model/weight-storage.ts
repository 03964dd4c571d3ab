// Stores parameters inline in the document, or in a content-addressed safetensors file beside it.

import type { LayerSpec, NetworkDocument, TrainingSpec } from '../document/schema';
import type { FileAccessor } from '../fs/file-accessor';
import type { DocumentPath } from '../util/diagnostics';
import { computeShortHash } from '../util/hash';
import type { Architecture } from './architecture';
import { checkEnsembleSize } from './ensemble';
import { listParameters, mapParameters, type ByParameter } from './layers/parameter-spec';
import { encodeSafetensors, type StoredTensor } from './safetensors';
import { hasWeightValues, type ParameterValues, type Weights } from './weights';

const MAX_INLINE_PARAMETERS = 10_000;
const FLOAT32_DIGITS = 9;
export const PRUNING_MASK_SUFFIX = '.absent';

export const WEIGHTS_FILE_HASH_PATTERN = /\.([0-9a-f]{16})\.safetensors$/;

type Precision = NonNullable<TrainingSpec['precision']>;

/** Whether `bytes` match the hash in `name`. A name without a hash matches any contents. */
export function matchesFileNameHash(name: string, bytes: Uint8Array): boolean {
  const hash = WEIGHTS_FILE_HASH_PATTERN.exec(name)?.[1];
  return !hash || hash === computeShortHash(bytes);
}

/** A parameter as the document has it: rows of numbers, or the name of a weights file. */
export type StoredParameter = (number | null)[][] | string;

/** Returns the path of the parameter `name` within a layer of the document. */
export const getParameterPath = (name: string): DocumentPath =>
  name === 'weight' ? ['weights'] : name === 'bias' ? ['bias'] : ['parameters', name];

/** Returns the path of one member's parameters in the layer at `layerIndex`. */
export const getMemberPath = (layerIndex: number, memberIndex: number): DocumentPath =>
  memberIndex === 0 ? ['layers', layerIndex] : ['layers', layerIndex, 'members', memberIndex - 1];

export const getTensorKey = (layerName: string, name: string, memberIndex: number): string =>
  memberIndex === 0 ? `${layerName}.${name}` : `${layerName}.${name}.member${memberIndex + 1}`;

export function getStoredParameters({ weights, bias, parameters }: LayerSpec): ByParameter<StoredParameter> {
  return {
    ...parameters,
    weight: weights,
    bias: Array.isArray(bias) ? bias.map((value) => [value]) : bias || undefined,
  };
}

/** Returns `spec` with all its parameters replaced by `stored`, and with no other members. */
export function setStoredParameters(spec: LayerSpec, stored: ByParameter<StoredParameter>): LayerSpec {
  const { weight, bias, ...others } = stored;
  return {
    ...spec,
    weights: weight,
    bias: spec.bias === false ? false : Array.isArray(bias) ? (bias.flat() as number[]) : bias,
    parameters: listParameters(others).length > 0 ? (others as LayerSpec['parameters']) : undefined,
    members: undefined,
  };
}

export function listWeightsFiles({ layers = [] }: NetworkDocument): string[] {
  const stored = layers.flatMap((spec) => [...Object.values(getStoredParameters(spec)), spec.members]);
  return [...new Set(stored.filter((value) => typeof value === 'string'))];
}

const isFloat32 = (values: Float64Array): boolean => values.every((value) => Math.fround(value) === value);

/** Returns the shortest decimal that reads back as the same f32. A value that is already short, or no f32, stays. */
function toShortestFloat32Decimal(value: number): number {
  if (Math.fround(value) !== value || Number(value.toPrecision(FLOAT32_DIGITS)) === value) return value;
  for (let digits = 6; digits < FLOAT32_DIGITS; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return rounded;
  }
  return Number(value.toPrecision(FLOAT32_DIGITS));
}

function toRows(
  { rowCount, columnCount, values, pruningMask }: ParameterValues,
  precision: Precision,
): StoredParameter {
  const round = precision === 'f32' ? toShortestFloat32Decimal : (value: number) => value;
  return Array.from({ length: rowCount }, (_, row) =>
    Array.from({ length: columnCount }, (__, column) =>
      pruningMask?.[row * columnCount + column] ? null : round(values[row * columnCount + column]),
    ),
  );
}

async function writeWeightsFile(
  { layers }: Architecture,
  members: readonly Weights[],
  fileAccessor: FileAccessor,
): Promise<string> {
  const tensors = new Map<string, StoredTensor>();
  for (const [memberIndex, weights] of members.entries())
    layers.forEach((layer, index) => {
      for (const [name, { rowCount, columnCount, values, pruningMask }] of listParameters(weights[index])) {
        const key = getTensorKey(layer.name, name, memberIndex);
        const shape = layer.parameters[name]?.shape.length === 2 ? [rowCount, columnCount] : [rowCount];
        tensors.set(key, { dtype: isFloat32(values) ? 'F32' : 'F64', shape, values });
        if (pruningMask)
          tensors.set(key + PRUNING_MASK_SUFFIX, { dtype: 'BOOL', shape, values: pruningMask });
      }
    });
  const bytes = encodeSafetensors(tensors);
  const name = `${fileAccessor.documentStem}.${computeShortHash(bytes)}.safetensors`;
  await fileAccessor.writeWeights(name, bytes);
  return name;
}

/** Returns `specs` with `members` stored in them. For a large model it first writes the file that they name. */
export async function storeWeights(
  specs: readonly LayerSpec[],
  architecture: Architecture,
  members: readonly Weights[],
  precision: Precision,
  fileAccessor: FileAccessor,
): Promise<LayerSpec[]> {
  checkEnsembleSize(architecture, members.length);
  const needsFile =
    architecture.parameterCount * members.length > MAX_INLINE_PARAMETERS && hasWeightValues(members[0]);
  const file = needsFile ? await writeWeightsFile(architecture, members, fileAccessor) : undefined;
  return specs.map((spec, index) => {
    const [first, ...others] = members.map((weights) =>
      mapParameters(weights[index], (parameter) => file ?? toRows(parameter, precision)),
    );
    const stored = setStoredParameters(spec, first);
    if (others.length === 0 || listParameters(first).length === 0) return stored;
    return {
      ...stored,
      members: file ?? (others.map((member) => setStoredParameters({}, member)) as LayerSpec['members']),
    };
  });
}
