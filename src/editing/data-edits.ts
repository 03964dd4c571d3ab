// Edits to the roles and types of columns, and the resulting changes to layers and weights.

import { getFeatureNames, getOutputSpec } from '../data/encoding/encode';
import type { LoadContext } from '../data/load-table';
import { inferColumnType } from '../data/parsing/infer-format';
import type { DataSpec, LayerSpec, NetworkDocument } from '../document/schema';
import { createBlankTable } from '../document/templates';
import { resolveEncodedArchitecture } from '../model/encoded-architecture';
import { loadEncodedDataset } from '../model/encoded-dataset';
import { getMemberSeed } from '../model/ensemble';
import { hasConfigurableUnits } from '../model/layers';
import { loadModel } from '../model/load-model';
import { getTrainingSeed, type Model } from '../model/model';
import { remapWeights } from '../model/remap-weights';
import { getSpecsWithoutWeights } from '../model/strip-weights';
import { hasWeightValues } from '../model/weights';
import { applyColumnEdit, type ColumnEdit } from './setting-edits';
import { isTrained, storeEditedNetwork, type EditContext } from './store-network';

/**
 * Returns the layer specs without weights. Unless `isOutputUnchanged`, resets the output's units and
 * activation.
 */
function getSpecsForNewData(model: Model, isOutputUnchanged: boolean): LayerSpec[] {
  const layers = getSpecsWithoutWeights(model);
  const [output, outputSpec] = [layers, model.specs].map((layerSpecs) => layerSpecs[layerSpecs.length - 1]);
  if (!hasConfigurableUnits(output) || (isOutputUnchanged && outputSpec.weights)) return layers;
  const shape = isOutputUnchanged ? { units: outputSpec.units } : { units: undefined, activation: undefined };
  return layers.with(-1, { ...output, ...shape });
}

/** Returns undefined if the document is invalid, as it may be until an edit is applied. */
export const tryLoadModel = (
  document: NetworkDocument,
  loadContext: LoadContext,
): Promise<Model | undefined> =>
  loadModel(document, loadContext, { table: 'optional' }).catch(() => undefined);

/**
 * Sets `data` and adapts the input and output layers. Remaps weights by feature name unless
 * `isDifferentTable`.
 * @param before The model whose layers and weights `document` has.
 */
export async function adaptNetworkToData(
  document: NetworkDocument,
  before: Model | undefined,
  data: DataSpec,
  isDifferentTable: boolean,
  { loadContext, dataLossWarnings }: EditContext,
): Promise<NetworkDocument> {
  // A trained model stores its inputs in `fitted`, and its weights are remapped on each load.
  if (!before || !document.layers || (isTrained(before) && !isDifferentTable)) return { ...document, data };

  const keepsWeights = hasWeightValues(before.weights) && !isDifferentTable;
  const loadedData = await loadEncodedDataset(
    keepsWeights ? { ...document, data } : { version: 1, data },
    loadContext,
  );
  const [features, outputs] = [getFeatureNames(loadedData.encoding), getOutputSpec(loadedData.encoding)];
  const isOutputUnchanged = JSON.stringify(outputs) === JSON.stringify(getOutputSpec(before.encoding));
  const specs = getSpecsForNewData(before, isOutputUnchanged);
  if (hasWeightValues(before.weights) && !(keepsWeights && isOutputUnchanged))
    dataLossWarnings.warn(
      'weights-discarded',
      keepsWeights
        ? 'The output layer’s weights were for other targets and were discarded.'
        : 'The weights were for the old table and were discarded.',
    );
  if (!keepsWeights)
    return {
      ...document,
      data,
      layers: isDifferentTable || !isOutputUnchanged ? specs : document.layers,
      fitted: undefined,
    };

  const architecture = resolveEncodedArchitecture(specs, loadedData.encoding);
  const members = before.members.map((weights, memberIndex) =>
    remapWeights(
      { architecture: before.architecture, features: getFeatureNames(before.encoding) },
      isOutputUnchanged ? weights : weights.with(-1, {}),
      { architecture, features },
      getMemberSeed(getTrainingSeed(document), memberIndex),
    ),
  );
  return storeEditedNetwork(
    { ...before, ...loadedData, document: { ...document, data } },
    { specs, architecture, members },
    loadContext,
  );
}

/** Sets `data`, which names the same table as before. */
export const updateDataSpec = async (document: NetworkDocument, data: DataSpec, context: EditContext) =>
  adaptNetworkToData(document, await tryLoadModel(document, context.loadContext), data, false, context);

/** Makes the output activation explicit, so that the new regression targets do not change it. */
export async function switchToBlankTable(
  document: NetworkDocument,
  { loadContext }: EditContext,
): Promise<NetworkDocument> {
  const { encoding, architecture, specs } = await loadModel(document, loadContext, { table: 'optional' });
  const { units, activation } = architecture.output;
  return {
    ...document,
    data: createBlankTable(getFeatureNames(encoding), units),
    layers: specs.with(-1, { ...specs.at(-1), activation }),
    fitted: undefined,
  };
}

export async function updateColumn(document: NetworkDocument, edit: ColumnEdit, context: EditContext) {
  const { roles, parser, spec } = (await loadEncodedDataset(document, context.loadContext)).dataset;
  const inferred = parser.inferType(parser.getColumn(edit.column));
  const { fitted } = document;
  const storedType = [...(fitted?.inputs ?? []), ...(fitted?.targets ?? [])].find(
    ({ column }) => column === edit.column,
  )?.type;
  const inferredType = inferColumnType(parser, spec, edit.column);
  const columnInfo = {
    overriddenType: storedType && storedType !== inferredType ? inferredType : undefined,
    inputsToList: spec.group === edit.column ? roles.inputs.map(({ format }) => format.column) : undefined,
    excludedColumnType: roles.excludedColumns.has(edit.column)
      ? inferred === 'empty'
        ? 'category'
        : inferred
      : undefined,
    canAppendTarget:
      roles.task === 'regression' && (document.data.types?.[edit.column] ?? inferred) === 'number',
  };
  return updateDataSpec(document, applyColumnEdit(document.data, edit, columnInfo), context);
}
