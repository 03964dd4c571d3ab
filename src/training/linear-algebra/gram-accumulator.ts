import { WasmRuntime, type CompiledFunction, type MatrixView } from '../../engine/runtime';
import { add } from '../../ir/expression';
import { Graph, toOperand, transposeOperand } from '../../ir/graph';
import { createTensor } from '../../ir/tensor';

const CHUNK_ROWS = 128;
/** XᵀX is symmetric, so it is accumulated in bands of this many columns, each only up to the diagonal. */
const BAND_WIDTH = 64;

/** Accumulates the Gram matrix XᵀX in the engine, from rows that are supplied one at a time. */
export class GramAccumulator {
  /** The caller writes each row here, at the offset that `allocateRow` returns. */
  readonly rowBuffer: Float64Array;
  private readonly stride: number;
  private readonly bands: readonly MatrixView[];
  private readonly accumulate: CompiledFunction;
  private bufferedRowCount = 0;

  constructor(readonly columnCount: number) {
    const rows = createTensor({ rows: 'batch', columns: columnCount }, 'state');
    const graph = new Graph(CHUNK_ROWS);
    const bands = Array.from({ length: Math.ceil(columnCount / BAND_WIDTH) }, (_, index) => {
      const [start, end] = [index * BAND_WIDTH, Math.min(columnCount, (index + 1) * BAND_WIDTH)];
      const sliceColumns = (firstColumn: number) =>
        toOperand(graph.concatSlices([{ source: rows, start: firstColumn, count: end - firstColumn }]));
      const products = graph.matMul(transposeOperand(sliceColumns(start)), sliceColumns(0));
      const sum = createTensor(products, 'state');
      return graph.assign(sum, add(sum, products));
    });
    const runtime = new WasmRuntime([graph], [], 'f64');
    this.rowBuffer = runtime.getMatrixView(rows).values as Float64Array;
    this.stride = runtime.getMatrixView(rows).getIndex(1, 0);
    this.bands = bands.map((band) => runtime.getMatrixView(band));
    this.accumulate = runtime.getCompiledFunction(graph);
  }

  allocateRow(): number {
    if (this.bufferedRowCount === CHUNK_ROWS) this.flush();
    return this.stride * this.bufferedRowCount++;
  }

  /** Returns the accumulated matrix in row-major order, and resets it to zero. */
  takeSum(): Float64Array {
    const { columnCount, bands } = this;
    this.flush();
    const result = new Float64Array(columnCount * columnCount);
    for (let row = 0; row < columnCount; row++) {
      const band = bands[Math.floor(row / BAND_WIDTH)];
      for (let column = 0; column <= row; column++)
        result[row * columnCount + column] = result[column * columnCount + row] =
          band.values[band.getIndex(row % BAND_WIDTH, column)];
    }
    for (const { values } of bands) values.fill(0);
    return result;
  }

  private flush(): void {
    if (this.bufferedRowCount > 0) this.accumulate(0, this.bufferedRowCount);
    this.bufferedRowCount = 0;
  }
}
