// The first rows of a prediction as a table, with the predicted columns before the source columns.

import { getClassTarget } from '../data/encoding/targets';
import { getCells } from '../data/table/table';
import type { NetworkDocument } from '../document/schema';
import { hashJson } from '../document/section-hashes';
import type { Predictions } from '../evaluation/predict';
import type { Diagnostic } from '../util/diagnostics';
import { formatGroupedNumber, formatPercent } from '../util/format';

const MAX_ROWS = 200;
const MAX_COLUMNS = 30;
const MAX_CELL_LENGTH = 300;

interface PredictionColumnView {
  readonly name: string;
  readonly kind: 'source' | 'predicted' | 'probability' | 'flags';
  readonly cells: readonly string[];
}

export interface PredictionsView {
  readonly tableName: string;
  /** The row count of the whole table. */
  readonly rowCount: number;
  readonly columns: readonly PredictionColumnView[];
  readonly diagnostics: readonly Diagnostic[];
  /** The `hashPredictor` of the document that produced the predictions. */
  readonly predictorHash: string;
}

/** Hashes the sections that determine a prediction. */
export const hashPredictor = ({ layers, fitted }: NetworkDocument): string =>
  hashJson([layers, fitted?.inputs, fitted?.targets]);

export function buildPredictionsView(
  predictions: Predictions,
  diagnostics: readonly Diagnostic[],
): PredictionsView {
  const { model, parser, flags } = predictions;
  const { table } = parser;
  const rowIndices = Array.from({ length: Math.min(MAX_ROWS, table.rowCount) }, (_, row) => row);
  const createColumn = (
    name: string,
    kind: PredictionColumnView['kind'],
    cells: readonly string[],
  ): PredictionColumnView => ({
    name,
    kind,
    cells: cells.map((cell) => cell.slice(0, MAX_CELL_LENGTH)),
  });
  const sourceColumns = table.columns
    .slice(0, MAX_COLUMNS)
    .map((source) => createColumn(source.name, 'source', getCells(source, 0, rowIndices.length)));
  const formattedRows = rowIndices.map((row) =>
    predictions
      .getPredictedValues(row)
      .map((prediction) =>
        typeof prediction === 'number' && !getClassTarget(model.encoding)
          ? formatGroupedNumber(prediction, 4)
          : String(prediction),
      ),
  );
  const predictedColumns = model.encoding.targets.slice(0, MAX_COLUMNS).map((target, index) => {
    const cells = formattedRows.map((formattedRow) => formattedRow[index]);
    return createColumn(`predicted ${target.column}`, 'predicted', cells);
  });
  const probabilities = rowIndices.map((row) => {
    const classProbabilities = predictions.getProbabilities(row);
    return classProbabilities.length > 0 ? formatPercent(Math.max(...classProbabilities)) : '';
  });
  const flagCells = rowIndices.map((row) => flags[row]?.join('; ') ?? '');
  const annotationColumns = [
    createColumn('probability', 'probability', probabilities),
    createColumn('flags', 'flags', flagCells),
  ];
  return {
    tableName: table.name,
    rowCount: table.rowCount,
    // The first column usually identifies the rows, so it stays first.
    columns: [
      sourceColumns[0],
      ...predictedColumns,
      ...annotationColumns.filter(({ cells }) => cells.some(Boolean)),
      ...sourceColumns.slice(1),
    ],
    // The page states the changes itself, and follows later ones.
    diagnostics: diagnostics.filter(({ code }) => code !== 'stale'),
    predictorHash: hashPredictor(model.document),
  };
}
