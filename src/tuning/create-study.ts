// Creates a study from a loaded model.

import { getFeatureNames } from '../data/encoding/encode';
import { getInputTraits } from '../data/encoding/input-traits';
import { getClassTarget } from '../data/encoding/targets';
import type { ColumnValues } from '../data/parsing/parsed-column';
import type { HashedSubset } from '../data/subset';
import { getTrainingSeed, isImported, type ModelWithDataset } from '../model/model';
import { hasLayerWeights, hasWeightValues, reinitializeKeepingMask } from '../model/weights';
import { getTrainingSplitRule } from '../training/ensemble/folds';
import type { DiagnosticCollector } from '../util/diagnostics';
import { formatTruncatedList, quoteString } from '../util/text';
import type { Fold, Study, StudyTable } from './study';
import { hasValidationFile } from './study-folds';

const pickColumnValues = ({ format, source, values, labels }: ColumnValues): ColumnValues => ({
  format,
  source: { blocks: source.blocks.map(({ codes }) => ({ codes })) },
  values,
  labels,
});

const toStudyTable = ({ table: { name, rowCount }, inputs, targets }: HashedSubset): StudyTable => ({
  table: { name, rowCount },
  inputs: inputs.map(pickColumnValues),
  targets: targets.map(pickColumnValues),
});

/** Frozen weights are inherited only if they cannot have been trained on this table. */
function getInheritedWeights(model: ModelWithDataset, diagnostics: DiagnosticCollector): Study['inherited'] {
  const { document, architecture, encoding } = model;
  const mayLeakTargets = document.fitted !== undefined && !isImported(document.fitted);
  const weights = architecture.layers.map((layer, index) =>
    mayLeakTargets
      ? reinitializeKeepingMask(layer, model.weights[index], getTrainingSeed(document))
      : model.weights[index],
  );
  const reinitializedLayers = architecture.layers.filter(
    ({ frozen }, index) => frozen && mayLeakTargets && hasLayerWeights(model.weights[index]),
  );
  if (reinitializedLayers.length > 0)
    diagnostics.warn(
      'weights-discarded',
      `Frozen weights may have been trained on these rows, so each fold reinitializes them and may score lower than the trained network. Frozen layers: ${formatTruncatedList(reinitializedLayers.map(({ name }) => quoteString(name)))}.`,
    );
  return hasWeightValues(weights)
    ? { features: getFeatureNames(encoding), ...getInputTraits(encoding), weights }
    : undefined;
}

/** @param model Must be loaded for training from scratch. */
export function createStudy(
  model: ModelWithDataset,
  folds: Fold[],
  diagnostics: DiagnosticCollector,
  memberCount = 1,
): Study {
  const { dataset, encoding } = model;
  return {
    tables: [dataset.train, ...(hasValidationFile(model) ? [dataset.validation] : [])].map(toStudyTable),
    folds,
    splitRule: getTrainingSplitRule(dataset),
    memberCount,
    encodingOptions: model.encodingOptions,
    classes: getClassTarget(encoding),
    positiveClass: dataset.spec.positiveClass,
    inherited: getInheritedWeights(model, diagnostics),
  };
}
