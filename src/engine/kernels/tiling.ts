import type { MatMul } from '../../ir/graph';
import type { Shape } from '../../ir/tensor';
import { hasPanelLayout, MIN_PANEL_LAYOUT_COLUMNS, roundUpToMultiple } from '../memory-planner';
import { VECTOR_BYTES } from '../wasm/simd';
import { getRowCapacity, type CompileTarget } from './context';

/** The block of the result that is accumulated in registers: `height` rows by `width` vectors. */
interface Tile {
  readonly height: number;
  readonly width: number;
}

export interface Tiling extends Tile {
  /** The inner dimension, which the product sums over. */
  readonly depth: Shape['rows'];
  /** The depth summed per pass, chosen so that the right operand's panel fits in the L1 cache. */
  readonly blockDepth: number;
  /** Whether each panel is first copied to the thread's scratch memory. */
  readonly isPacked: boolean;
  /** Whether only the non-zero elements of the left operand are visited. */
  readonly isSparse: boolean;
  readonly macCount: number;
}

/** V8 hoists a block's loads above its arithmetic, so accumulators and loads must fit in 15 registers. */
const DENSE_TILES: readonly Tile[] = [
  { height: 2, width: 4 },
  { height: 4, width: 2 },
  { height: 3, width: 3 },
  { height: 1, width: 4 },
];
/** A depth step is skipped only if it is zero in every tile row, but height 1 would need a load per FMA. */
const SPARSE_TILE: Tile = { height: 2, width: 4 };

export const MAX_PANEL_BYTES = 24 * 1024;
const FMA_LATENCY = 4;
const FMAS_PER_CYCLE = 2;
const EPILOGUE_CYCLES = 6;

/**
 * The sparse loop has 70 % of the dense throughput, and building its lists must amortize over the columns.
 */
const SPARSE_THRESHOLDS = { maxDensity: 0.62, minVectors: 24, minDepth: 16, minRows: 8 };

function findCheapestTile(
  tiles: readonly Tile[],
  rowCount: number,
  vectorCount: number,
  depth: number,
): Tile {
  const estimateCycles = ({ height, width }: Tile): number => {
    const estimatePanelCycles = (accumulatorCount: number) =>
      accumulatorCount &&
      Math.ceil(rowCount / height) *
        (depth * Math.max(FMA_LATENCY, accumulatorCount / FMAS_PER_CYCLE) +
          accumulatorCount * EPILOGUE_CYCLES);
    return (
      Math.floor(vectorCount / width) * estimatePanelCycles(height * width) +
      estimatePanelCycles(height * (vectorCount % width))
    );
  };
  return tiles.reduce((best, tile) => (estimateCycles(tile) < estimateCycles(best) ? tile : best));
}

/** The tiling never affects the result: every element is summed in depth order. */
export function chooseTiling({ out, left, right }: MatMul, target: CompileTarget): Tiling {
  const { laneCount } = target.planner.format;
  const depth = right.isTransposed ? right.tensor.columns : right.tensor.rows;
  const maxDepth = getRowCapacity(depth, target);
  const rowCount = getRowCapacity(out.rows, target);
  const vectorCount = Math.ceil(out.columns / laneCount);

  const isSparse =
    (left?.tensor.density ?? 1) <= SPARSE_THRESHOLDS.maxDensity &&
    vectorCount >= SPARSE_THRESHOLDS.minVectors &&
    maxDepth >= SPARSE_THRESHOLDS.minDepth &&
    rowCount >= SPARSE_THRESHOLDS.minRows;
  // A tile three vectors wide would cross panel boundaries in a tensor with panel layout.
  const tiles = DENSE_TILES.filter(({ width }) => width !== 3 || out.columns < MIN_PANEL_LAYOUT_COLUMNS);
  const tile = isSparse ? SPARSE_TILE : findCheapestTile(tiles, rowCount, vectorCount, maxDepth);
  const exceedsCache = maxDepth * vectorCount * VECTOR_BYTES > MAX_PANEL_BYTES;
  const benefitsFromPacking =
    isSparse || (exceedsCache && vectorCount > tile.width && rowCount >= 8 * tile.height);
  const isPacked = right.isTransposed || (benefitsFromPacking && !hasPanelLayout(right.tensor));
  const blockCount = Math.ceil((maxDepth * tile.width * VECTOR_BYTES) / MAX_PANEL_BYTES);

  return {
    ...tile,
    depth,
    blockDepth: roundUpToMultiple(maxDepth / blockCount, laneCount),
    isPacked,
    isSparse,
    macCount: rowCount * vectorCount * laneCount * maxDepth,
  };
}
