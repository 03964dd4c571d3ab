// Reads the parameters that `storeWeights` wrote, from the document or its weights files.

import { MAX_MEMBERS, type LayerSpec } from '../document/schema';
import type { FileAccessor } from '../fs/file-accessor';
import type { DocumentPath } from '../util/diagnostics';
import { getErrorMessage, InputError } from '../util/errors';
import { pluralize, quoteString } from '../util/text';
import { resolveLayerNames } from './architecture';
import { listParameters, mapParameters, type ByParameter } from './layers/parameter-spec';
import { decodeSafetensors, type StoredTensor } from './safetensors';
import {
  getMemberPath,
  getParameterPath,
  getStoredParameters,
  getTensorKey,
  matchesFileNameHash,
  PRUNING_MASK_SUFFIX,
  type StoredParameter,
} from './weight-storage';
import { areFinite, type LayerWeights, type ParameterValues, type Weights } from './weights';

function parseInlineMatrix(rows: (number | null)[][], path: DocumentPath): ParameterValues {
  const columnCount = rows.at(0)?.length ?? 0;
  const raggedRowIndex = rows.findIndex((row) => row.length !== columnCount);
  if (raggedRowIndex >= 0) {
    throw new InputError(
      'shape-mismatch',
      `This row has ${pluralize(rows[raggedRowIndex].length, 'value')}, but the first has ${columnCount}.`,
      [...path, raggedRowIndex],
    );
  }
  const elements = rows.flat();
  const pruningMask = elements.includes(null)
    ? Uint8Array.from(elements, (element) => Number(element === null))
    : undefined;
  return {
    rowCount: rows.length,
    columnCount,
    values: Float64Array.from(elements, (element) => element ?? 0),
    pruningMask,
  };
}

async function readWeightsFile(
  name: string,
  fileAccessor: FileAccessor,
  path: DocumentPath,
): Promise<Map<string, StoredTensor>> {
  const bytes = await fileAccessor.readWeights(name).catch((error: unknown) => {
    throw error instanceof InputError ? new InputError(error.code, error.message, path) : error;
  });
  if (!bytes)
    throw new InputError(
      'weights-missing',
      `The weights file ${quoteString(name)} is missing. Put it beside the document, or train from scratch.`,
      path,
    );
  if (!matchesFileNameHash(name, bytes)) {
    throw new InputError(
      'corrupt-file',
      `The weights file ${quoteString(name)} is corrupt: its contents do not match the hash in its name.`,
      path,
    );
  }
  try {
    return decodeSafetensors(bytes);
  } catch (error) {
    throw new InputError(
      error instanceof InputError ? error.code : 'corrupt-file',
      `${quoteString(name)} is not a safetensors file of F32 or F64 weights. ${getErrorMessage(error)}`,
      path,
    );
  }
}

/** Converts the tensor `key` of the weights file `fileName`. Values that `mask` marks as pruned become 0. */
function parseTensor(
  tensor: StoredTensor | undefined,
  mask: StoredTensor | undefined,
  key: string,
  fileName: string,
  path: DocumentPath,
): ParameterValues {
  const subject = `${quoteString(key)} in the weights file ${quoteString(fileName)}`;
  if (!tensor) throw new InputError('weights-missing', `There is no tensor ${subject}.`, path);
  const { shape } = tensor;
  if (shape.length !== 1 && shape.length !== 2)
    throw new InputError(
      'shape-mismatch',
      `${subject} has the shape [${shape.join(', ')}]. Expected 1 or 2 dimensions.`,
      path,
    );
  if (mask && mask.shape.join() !== shape.join())
    throw new InputError(
      'corrupt-file',
      `${subject} has the shape [${shape.join(', ')}], but its pruning mask has [${mask.shape.join(', ')}].`,
      path,
    );
  const values = new Float64Array(tensor.values);
  const pruningMask = mask && new Uint8Array(values.length);
  if (pruningMask)
    for (let index = 0; index < values.length; index++)
      if (mask.values[index]) [values[index], pruningMask[index]] = [0, 1];
  if (!areFinite(values))
    throw new InputError('corrupt-file', `${subject} has a value that is not a finite number.`, path);
  const [rowCount, columnCount = 1] = shape;
  return { rowCount, columnCount, values, pruningMask };
}

type ReadTensors = (fileName: string, path: DocumentPath) => Promise<Map<string, StoredTensor>>;

/** Returns the stored parameters of each member of a layer. The first determines which parameters they have. */
async function listStoredMembers(
  spec: LayerSpec,
  layerName: string,
  layerIndex: number,
  readTensors: ReadTensors,
): Promise<ByParameter<StoredParameter>[]> {
  const first = getStoredParameters(spec);
  const names = listParameters(first).map(([name]) => name);
  const { members = [] } = spec;
  if (names.length === 0) return [];
  if (typeof members === 'string') {
    const tensors = await readTensors(members, ['layers', layerIndex, 'members']);
    let memberCount = 1;
    while (memberCount < MAX_MEMBERS && tensors.has(getTensorKey(layerName, names[0], memberCount)))
      memberCount++;
    return [first, ...Array.from({ length: memberCount - 1 }, () => mapParameters(first, () => members))];
  }
  const others = members.map(getStoredParameters).map((stored, index) =>
    mapParameters(first, (_, name) => {
      if (stored[name]) return stored[name];
      throw new InputError(
        'weights-missing',
        `Member ${index + 2} has no "${getParameterPath(name).join('.')}", but the first member has. Restore it, or train from scratch.`,
        getMemberPath(layerIndex, index + 1),
      );
    }),
  );
  return [first, ...others];
}

/** Returns the parameters of each member of a layer, or an empty list if it stores none. */
async function loadLayerMembers(
  spec: LayerSpec,
  layerName: string,
  layerIndex: number,
  readTensors: ReadTensors,
): Promise<LayerWeights[]> {
  const members: LayerWeights[] = [];
  for (const [memberIndex, member] of (
    await listStoredMembers(spec, layerName, layerIndex, readTensors)
  ).entries()) {
    const loaded: Record<string, ParameterValues> = {};
    for (const [name, stored] of listParameters(member)) {
      const path = [...getMemberPath(layerIndex, memberIndex), ...getParameterPath(name)];
      if (typeof stored !== 'string') {
        loaded[name] = parseInlineMatrix(stored, path);
        continue;
      }
      const tensors = await readTensors(stored, path);
      const key = getTensorKey(layerName, name, memberIndex);
      const mask = name === 'weight' ? tensors.get(key + PRUNING_MASK_SUFFIX) : undefined;
      loaded[name] = parseTensor(tensors.get(key), mask, key, stored, path);
    }
    members.push(loaded);
  }
  return members;
}

/** Returns the parameters of each member as they are stored, without checking their shapes against the layers. */
export async function loadWeights(
  specs: readonly LayerSpec[],
  fileAccessor: FileAccessor,
): Promise<Weights[]> {
  const files = new Map<string, Map<string, StoredTensor>>();
  const readTensors: ReadTensors = async (fileName, path) => {
    const tensors = files.get(fileName) ?? (await readWeightsFile(fileName, fileAccessor, path));
    files.set(fileName, tensors);
    return tensors;
  };
  const layerNames = resolveLayerNames(specs);
  const layers: LayerWeights[][] = [];
  for (const [index, spec] of specs.entries())
    layers.push(await loadLayerMembers(spec, layerNames[index], index, readTensors));
  const memberCounts = layers.map(({ length }) => length);
  const memberCount = Math.max(1, ...memberCounts);
  const raggedIndex = memberCounts.findIndex((count) => count > 0 && count < memberCount);
  if (raggedIndex >= 0)
    throw new InputError(
      'shape-mismatch',
      `This layer has parameters for ${pluralize(memberCounts[raggedIndex], 'member')}, but ${quoteString(layerNames[memberCounts.indexOf(memberCount)])} has them for ${memberCount}. Give "members" the same length in every layer, or train from scratch.`,
      ['layers', raggedIndex, 'members'],
    );
  return Array.from({ length: memberCount }, (_, memberIndex) =>
    layers.map((members) => members.at(memberIndex) ?? {}),
  );
}
