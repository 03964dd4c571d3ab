import type { MatMulOperand } from '../../ir/graph';
import type { Shape } from '../../ir/tensor';
import { hasPanelLayout } from '../memory-planner';
import { int, offsetAddress, type IntExpression, type MemoryAddress } from '../wasm/integers';
import { VECTOR_BYTES } from '../wasm/simd';
import { createIndex, getRowCapacity, KernelContext, type CompileTarget } from './context';
import type { Tiling } from './tiling';

const WORD_BYTES = 4;
/** The cost of scanning one element, in multiply-accumulates. */
const MACS_PER_ELEMENT = 12;

/**
 * The depth indices at which any row of a tile of the left operand is non-zero, with one list per row tile
 * and depth block. A list starts with its end address. Each entry holds the byte offset of the matching row
 * in the right operand's panel, then one value per tile row.
 */
export class NonZeroLists {
  readonly entryBytes: number;
  private readonly listBytes: number;
  private readonly tileCount: number;
  private readonly baseAddress: number;

  constructor(
    private readonly left: MatMulOperand,
    private readonly rows: Shape['rows'],
    private readonly tiling: Tiling,
    private readonly target: CompileTarget,
  ) {
    const blockCount = Math.ceil(getRowCapacity(tiling.depth, target) / tiling.blockDepth);
    this.entryBytes = WORD_BYTES + tiling.height * target.planner.format.elementBytes;
    this.listBytes = (tiling.blockDepth + 1) * this.entryBytes;
    this.tileCount = Math.ceil(getRowCapacity(rows, target) / tiling.height);
    this.baseAddress = target.planner.allocateBytes(blockCount * this.tileCount * this.listBytes);
  }

  getListAddress(row: IntExpression, firstDepth: IntExpression): IntExpression {
    const { blockDepth, height } = this.tiling;
    const list = int.add(int.mul(int.div(firstDepth, blockDepth), this.tileCount), int.div(row, height));
    return int.add(int.mul(list, this.listBytes), this.baseAddress);
  }

  getValueAddress(entry: IntExpression, tileRow: number): MemoryAddress {
    return { index: entry, offset: WORD_BYTES + tileRow * this.target.planner.format.elementBytes };
  }

  /** Generates the kernel that fills the lists. */
  generateKernel(): KernelContext {
    const { tiling, target } = this;
    const macCount = this.tileCount * tiling.height * getRowCapacity(tiling.depth, target) * MACS_PER_ELEMENT;
    const context = new KernelContext(target, macCount);
    const { assembler } = context;
    const depth = context.getRowCount(tiling.depth);
    const emitBlock = (firstRow: IntExpression, endRow: IntExpression) => {
      assembler.emitLoop(firstRow, endRow, tiling.height, (row) => {
        assembler.emitLoop(0, depth, tiling.blockDepth, (firstDepth) => {
          this.emitFillList(context, row, firstDepth, int.min(int.sub(depth, firstDepth), tiling.blockDepth));
        });
      });
    };
    context.emitTasks(this.rows, emitBlock, { rowAlignment: tiling.height });
    return context;
  }

  private emitFillList(
    context: KernelContext,
    row: IntExpression,
    firstDepth: IntExpression,
    depth: IntExpression,
  ): void {
    const { assembler } = context;
    const { elementBytes } = context.simd.format;
    const panelStride = this.tiling.width * VECTOR_BYTES;
    const list = assembler.cacheInt(this.getListAddress(row, firstDepth));
    const entry = assembler.declareInt(int.add(list, this.entryBytes));
    const firstElement = getLeftElementAddress(context, this.left, row, firstDepth);
    const element = assembler.declareInt(firstElement.index);

    // Branchless, to avoid mispredictions: always write the entry, and advance only if it is non-zero.
    assembler.emitLoop(0, int.mul(depth, panelStride), panelStride, (panelOffset) => {
      assembler.emit(int.store({ index: entry, offset: 0 }, panelOffset));
      let highWords: IntExpression = 0;
      for (let tileRow = 0; tileRow < this.tiling.height; tileRow++) {
        for (let wordOffset = 0; wordOffset < elementBytes; wordOffset += WORD_BYTES) {
          const bits = assembler.cacheInt(
            int.load({
              index: element,
              offset: firstElement.offset + tileRow * firstElement.rowStride + wordOffset,
            }),
          );
          assembler.emit(int.store(offsetAddress(this.getValueAddress(entry, tileRow), wordOffset), bits));
          if (wordOffset + WORD_BYTES === elementBytes) highWords = int.or(bits, highWords);
        }
      }
      const magnitudeBits = int.shiftLeft(highWords, 1);
      assembler.incrementLocal(entry, int.mul(int.notEqual(magnitudeBits, 0), this.entryBytes));
      assembler.incrementLocal(element, firstElement.depthStride);
    });
    assembler.emit(int.store({ index: list, offset: 0 }, entry));
  }
}

/** The address of an element of the left operand, and the byte strides along its rows and depth. */
export function getLeftElementAddress(
  context: KernelContext,
  { tensor, isTransposed }: MatMulOperand,
  row: IntExpression,
  depth: IntExpression,
): MemoryAddress & { rowStride: number; depthStride: number } {
  if (hasPanelLayout(tensor))
    throw new Error('A tensor in panel layout cannot be the left operand of a matMul.');
  const { stride } = context.allocateTensor(tensor);
  const { elementBytes } = context.simd.format;
  return isTransposed
    ? {
        ...context.getAddress(tensor, createIndex(depth), createIndex(row)),
        rowStride: elementBytes,
        depthStride: stride,
      }
    : {
        ...context.getAddress(tensor, createIndex(row), createIndex(depth)),
        rowStride: stride,
        depthStride: elementBytes,
      };
}
