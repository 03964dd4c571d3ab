// Loads encoded rows into the engine.

import { encodeInputs, encodeTargets, estimateInputDensity, getTargetValues } from '../data/encoding/encode';
import type { SubsetValues } from '../data/subset';
import type { Encoding } from '../document/schema';
import type { Model } from '../model/model';
import type { DiagnosticCollector } from '../util/diagnostics';
import { pluralize } from '../util/text';
import { getClassWeightArray } from './class-weights';
import { checkEncodedSize, countSubsetRows } from './encoded-size';
import type { ModelSession, RowRange } from './model-session';
import { Objective, type DataShape } from './objective';
import type { ScoringSettings } from './settings';

/** A range of rows in the engine, with their labels. */
export interface LoadedRows extends RowRange {
  readonly labels: readonly Float64Array[];
}

/** Throws if the encoded `subsets` exceed the memory limit. */
export function resolveDataShape(
  model: Pick<Model, 'architecture' | 'encoding'>,
  subsets: readonly SubsetValues[],
  settings: ScoringSettings,
): DataShape {
  checkEncodedSize(model, subsets, settings);
  return {
    rowCount: countSubsetRows(subsets),
    density: estimateInputDensity(model.encoding, subsets[0]),
    hasRowWeights: settings.classWeights !== undefined,
  };
}

export const createObjective = (
  model: Pick<Model, 'architecture' | 'weights' | 'encoding'>,
  subsets: readonly SubsetValues[],
  settings: ScoringSettings,
): Objective =>
  new Objective(model.architecture, model.weights, resolveDataShape(model, subsets, settings), settings);

/** Encodes `subsets` into consecutive row ranges. The targets of an unlabeled subset are 0. */
export function loadRows(
  { runtime, objective }: ModelSession,
  encoding: Encoding,
  subsets: readonly SubsetValues[],
  { classWeights }: ScoringSettings,
  diagnostics: DiagnosticCollector,
): LoadedRows[] {
  const weightByClass = getClassWeightArray(encoding, classWeights);
  let end = 0;
  return subsets.map((subset) => {
    const start = end;
    end += subset.rows.length;
    const labels = getTargetValues(encoding, subset);
    const unseenCount =
      weightByClass.length > 0 ? (labels.at(0)?.filter((classIndex) => classIndex < 0).length ?? 0) : 0;
    if (unseenCount > 0)
      diagnostics.warn(
        'unseen-class',
        `${subset.table.name} has ${pluralize(unseenCount, 'row')} of a class that no training row has. They count as misclassified.`,
      );
    encodeInputs(encoding, subset, runtime.getTableView(objective.inputs), start);
    if (labels.length > 0) encodeTargets(encoding, labels, runtime.getTableView(objective.targets), start);
    if (objective.rowWeights)
      runtime.getTableView(objective.rowWeights).values.set(
        labels[0].map((classIndex) => weightByClass[classIndex] ?? 1),
        start,
      );
    return { start, count: subset.rows.length, labels };
  });
}
