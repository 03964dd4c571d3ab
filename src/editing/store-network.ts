// Writes an edited network back into its document.

import type { LoadContext } from '../data/load-table';
import type { DataSpec, NetworkDocument } from '../document/schema';
import { hasDataset, type Model, type ModelWithDataset } from '../model/model';
import { getDocumentPrecision } from '../model/precision';
import { storeWeights } from '../model/weight-storage';
import { hasWeightValues } from '../model/weights';
import { DiagnosticCollector } from '../util/diagnostics';

/** File access for an edit, and a collector for warnings about what it discards. */
export interface EditContext {
  readonly loadContext: LoadContext;
  readonly dataLossWarnings: DiagnosticCollector;
}

export const isTrained = ({ document, weights }: Model): boolean =>
  document.fitted !== undefined && hasWeightValues(weights);

/**
 * Manual weights disable automatic scaling, column exclusion, split detection and the latest inference rules,
 * so this writes the current choices to `data`.
 */
function makeDataDefaultsExplicit({ document: { data }, encoding, dataset }: ModelWithDataset): DataSpec {
  const excludedColumns = [...dataset.roles.excludedColumns.keys()];
  return {
    ...data,
    ...(dataset.splitChoice && { [dataset.splitChoice.by]: dataset.splitChoice.column }),
    ignore: excludedColumns.length > 0 ? [...(data.ignore ?? []), ...excludedColumns] : data.ignore,
    inference: encoding.inference,
    scale: data.scale ?? (encoding.scale === 'none' ? undefined : encoding.scale),
  };
}

/** Returns the document of `model` with the edited layers and weights. */
export async function storeEditedNetwork(
  model: Model,
  { specs, architecture, members }: Pick<Model, 'specs' | 'architecture' | 'members'>,
  { fileAccessor }: LoadContext,
): Promise<NetworkDocument> {
  const { document, encoding } = model;
  const storedSpecs = await storeWeights(
    specs,
    architecture,
    members,
    getDocumentPrecision(document),
    fileAccessor,
  );
  const hadImplicitUnits = (index: number) => {
    const indexByName = model.architecture.layers.findIndex(
      ({ name }) => name === architecture.layers[index].name,
    );
    const oldIndex = indexByName < 0 && specs.length === model.specs.length ? index : indexByName;
    return oldIndex >= 0 && model.specs[oldIndex].units === undefined;
  };
  const layers = storedSpecs.map((spec, index) =>
    Array.isArray(spec.weights) && hadImplicitUnits(index) ? { ...spec, units: undefined } : spec,
  );
  if (!hasWeightValues(members[0])) return { ...document, layers, fitted: undefined };
  // The weights correspond to the current encoding, so store it in `fitted`.
  if (document.fitted && isTrained(model))
    return { ...document, layers, fitted: { ...document.fitted, ...encoding } };
  return {
    ...document,
    data: hasDataset(model) ? makeDataDefaultsExplicit(model) : document.data,
    layers,
    fitted: undefined,
  };
}
