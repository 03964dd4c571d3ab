// Determines the output layer, and whether the model is a classifier.

import { TableParser } from '../data/parsing/table-parser';
import type { Table } from '../data/table/table';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';
import { checkClassLabels, hasTextLabel } from './class-labels';
import type { ImportedNetwork } from './imported-network';
import type { BuiltLayer } from './network-builder';
import { createAffineTensor, removeComplement } from './symbolic-values';
import type { GraphTranslation } from './translate';

export interface ImportedOutput extends Pick<ImportedNetwork, 'classes' | 'hasDefaultClasses'> {
  readonly layer: BuiltLayer;
  /** Whether the class labels are strings, even if they look like numbers. */
  readonly hasStringLabels: boolean;
}

/** @param explicitClasses Class names from the user. If set, the model is treated as a classifier. */
export function resolveOutputLayer(
  { builder, output }: GraphTranslation,
  diagnostics: DiagnosticCollector,
  explicitClasses?: readonly string[],
): ImportedOutput {
  const { scores, labels } = output.kind === 'classifier' ? output : { scores: output, labels: undefined };
  const candidateLayer = builder.findLayer(removeComplement(scores.sums));
  const outputsProbabilities = (layer?: BuiltLayer) =>
    layer?.spec.activation === 'softmax' || (layer?.spec.activation === 'sigmoid' && layer.units === 1);
  let layer = outputsProbabilities(candidateLayer) ? candidateLayer : builder.findLayer(scores.sums);
  const isClassifier =
    outputsProbabilities(layer) || output.kind === 'classifier' || explicitClasses !== undefined;
  if (isClassifier && !outputsProbabilities(layer)) {
    const activation = scores.sums.length === 1 ? 'sigmoid' : 'softmax';
    diagnostics.info(
      'output-converted',
      `The model’s outputs are treated as logits, so the output layer applies ${activation} to them.`,
    );
    layer = builder.findLayer(
      builder.applyActivation(createAffineTensor(scores.shape, scores.sums), activation).sums,
    );
  }
  layer ??= builder.addDenseLayer(scores.sums, isClassifier ? 'softmax' : 'linear');
  if (!isClassifier) return { layer, hasStringLabels: false };

  const classCount = Math.max(2, layer.units);
  const classes =
    explicitClasses ??
    labels?.strings ??
    Array.from(labels?.values ?? new Array(classCount).keys(), (label) => String(label));
  checkClassLabels(classes, classCount);
  const hasStringLabels = explicitClasses ? hasTextLabel(explicitClasses) : labels?.strings !== undefined;
  return { layer, classes, hasStringLabels, hasDefaultClasses: !explicitClasses && !labels };
}

/** Throws if the model has no class labels and `table` has text labels, as their output order is unknown. */
export function checkClassesInTable(
  { classes = [], hasDefaultClasses }: ImportedNetwork,
  table: Table,
  target: string,
): void {
  if (!hasDefaultClasses) return;
  const parser = new TableParser(table, {});
  if (parser.inferType(parser.getColumn(target)) === 'number') return;
  const labels = [...parser.parse({ column: target, type: 'number' }).invalidCells.keys()];
  if (labels.length > 0)
    throw new InputError(
      'class-mismatch',
      `The model does not name its ${classes.length} classes, and the column ${quoteString(target)} of ${table.name} has text labels: ${formatTruncatedList(labels.map(quoteString))}. Pass them with --classes, in the order of the model’s outputs.`,
    );
}
