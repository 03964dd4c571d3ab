// Passes encoded rows through a session whose tables hold one chunk.

import type { EvaluationResult, ModelSession } from '../training/model-session';

export const CHUNK_ROWS = 128;

/** Encoded rows in row-major order. */
export interface EncodedRows {
  readonly rowCount: number;
  readonly inputs: Float64Array;
  readonly targets?: Float64Array;
  /** For out-of-fold rows: per row, the index of the member that predicts it. */
  readonly memberIndices?: Int32Array;
}

/** Calls `processChunk` after copying each chunk of `rows` into the tables of `session`. */
export function forEachChunk(
  { runtime, objective }: ModelSession,
  { rowCount, inputs, targets }: EncodedRows,
  processChunk: (firstRow: number, rowCount: number) => void,
): void {
  const tables = [
    [runtime.getTableView(objective.inputs), inputs],
    [runtime.getTableView(objective.targets), targets],
  ] as const;
  for (let firstRow = 0; firstRow < rowCount; firstRow += CHUNK_ROWS) {
    const chunkRowCount = Math.min(CHUNK_ROWS, rowCount - firstRow);
    for (const [{ values, stride }, source] of tables)
      if (source) values.set(source.subarray(firstRow * stride, (firstRow + chunkRowCount) * stride));
    processChunk(firstRow, chunkRowCount);
  }
}

export function evaluateEncodedRows(session: ModelSession, rows: EncodedRows): EvaluationResult {
  const { units } = session.objective.architecture.output;
  const outputs = new Float64Array(rows.rowCount * units);
  let loss = 0;
  forEachChunk(session, rows, (firstRow, rowCount) => {
    const chunk = session.evaluate({ start: 0, count: rowCount });
    outputs.set(chunk.outputs, firstRow * units);
    loss += chunk.meanLoss * rowCount;
  });
  return { meanLoss: loss / rows.rowCount, outputs };
}

/** Returns a copy of the rows at `rowIndices`. */
export function selectEncodedRows(
  { rowCount, inputs, targets }: EncodedRows,
  rowIndices: readonly number[],
): EncodedRows {
  const selectValues = (values: Float64Array) => {
    const stride = values.length / rowCount;
    const selected = new Float64Array(rowIndices.length * stride);
    rowIndices.forEach((row, index) =>
      selected.set(values.subarray(row * stride, (row + 1) * stride), index * stride),
    );
    return selected;
  };
  return {
    rowCount: rowIndices.length,
    inputs: selectValues(inputs),
    targets: targets && selectValues(targets),
  };
}
