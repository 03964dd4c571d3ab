import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Graph } from '../ir/graph';
import type { Tensor } from '../ir/tensor';
import { InputError, RunError } from '../util/errors';
import { compileGraphs, getGraphExportName } from './compiler';
import { getColumnOffset, MemoryPlanner, type TensorAllocation } from './memory-planner';
import { createControlBlock, KernelExecutor } from './scheduler';
import type { ThreadData } from './thread';
import { MAX_PAGES, PAGE_BYTES } from './wasm/binary';
import { FLOAT_FORMATS, type Precision } from './wasm/simd';

export type { Precision };
export type FloatArray = Float32Array | Float64Array;

/** Runs a graph on `batchRowCount` rows, starting at index `batchStart` of the row order. */
export type CompiledFunction = (batchStart: number, batchRowCount: number) => void;

/** A view of a tensor in WebAssembly memory, including its padding. */
export interface MatrixView {
  readonly values: FloatArray;
  getIndex(row: number, column: number): number;
}

/** A view of a `table` tensor: row-major, without padding. */
export interface TableView {
  readonly values: FloatArray;
  readonly stride: number;
}

export interface ThreadConfig {
  readonly count: number;
  /** Path of the bundled `thread.ts`. */
  readonly scriptPath: string;
}

function allocateMemory(byteLength: number, isShared: boolean): WebAssembly.Memory {
  const pageCount = Math.ceil(byteLength / PAGE_BYTES);
  const formattedSize = `${Math.ceil(byteLength / 2 ** 20)} MB`;
  if (pageCount > MAX_PAGES)
    throw new InputError(
      'limit-exceeded',
      `The network and its data need ${formattedSize}, and the engine's limit is 4 GB.`,
    );
  try {
    return new WebAssembly.Memory({ initial: pageCount, maximum: pageCount, shared: isShared });
  } catch {
    throw new RunError(
      'out-of-memory',
      `Could not reserve ${formattedSize} for the engine. WebAssembly may also need about 10 GB of address space, which a limit such as "ulimit -v" can deny.`,
    );
  }
}

/** Graphs compiled to WebAssembly, with their memory and threads. Tensors are zero-initialized. */
export class WasmRuntime {
  readonly workerThreads: Worker[] = [];
  private readonly planner: MemoryPlanner;
  private readonly memory: WebAssembly.Memory;
  private readonly exports: WebAssembly.Exports;

  /** @param tensors Tensors to allocate for access from JavaScript, even if no graph uses them. */
  static async start(
    graphs: readonly Graph[],
    tensors: readonly Tensor[],
    precision: Precision,
    threads?: ThreadConfig,
  ): Promise<WasmRuntime> {
    const runtime = new WasmRuntime(graphs, tensors, precision, threads);
    try {
      await Promise.all(runtime.workerThreads.map((worker) => once(worker, 'message')));
    } catch (error) {
      await runtime.dispose();
      throw error;
    }
    return runtime;
  }

  /** Ready synchronously without `threads`. With `threads`, call `start`, which awaits their startup. */
  constructor(
    private readonly graphs: readonly Graph[],
    tensors: readonly Tensor[],
    precision: Precision,
    threads?: ThreadConfig,
  ) {
    this.planner = new MemoryPlanner(FLOAT_FORMATS[precision]);
    const { bytes, scratchAddresses, plans } = compileGraphs(graphs, this.planner, threads?.count ?? 1);
    for (const tensor of tensors) this.allocateTensor(tensor);
    const memory = (this.memory = allocateMemory(this.planner.totalBytes, scratchAddresses.length > 1));
    for (const tensor of this.planner.allocations.keys())
      if (tensor.values)
        (tensor.storage === 'int32' ? this.getInt32View(tensor) : this.getMatrixView(tensor).values).set(
          tensor.values,
        );
    const module = new WebAssembly.Module(bytes);
    const dispatch: KernelExecutor['dispatchKernel'] = (kernelIndex, rowCount, start) =>
      executor.dispatchKernel(kernelIndex, rowCount, start);
    this.exports = new WebAssembly.Instance(module, { engine: { memory, dispatch } }).exports;

    const controlBlock = createControlBlock(plans);
    const executor = new KernelExecutor(controlBlock, plans, this.exports, scratchAddresses[0], 0);
    for (let index = 1; threads && index < scratchAddresses.length; index++) {
      const workerData: ThreadData = {
        module,
        memory,
        controlBlock,
        plans,
        scratchAddress: scratchAddresses[index],
        startOffset: index / scratchAddresses.length,
      };
      // The empty `execArgv` keeps each worker from loading the process's preloaded modules again.
      const worker = new Worker(threads.scriptPath, { workerData, execArgv: [] });
      // A worker reports failure through the control block, which the main thread can read during a step.
      this.workerThreads.push(worker.on('error', () => undefined));
    }
  }

  /** A view of the whole memory, which contains the `values` of every `MatrixView`. */
  get memoryView(): FloatArray {
    return new this.planner.format.Array(this.memory.buffer);
  }

  getCompiledFunction(graph: Graph): CompiledFunction {
    return this.exports[getGraphExportName(this.graphs.indexOf(graph))] as CompiledFunction;
  }

  /** For a tensor that was never allocated, returns a view of a separate buffer that no kernel reads. */
  getMatrixView(tensor: Tensor): MatrixView {
    const existingAllocation = this.planner.allocations.get(tensor);
    const allocation = existingAllocation ?? new MemoryPlanner(this.planner.format).allocateTensor(tensor, 0);
    const { elementBytes, Array: FloatArrayConstructor } = this.planner.format;
    return {
      values: new FloatArrayConstructor(
        existingAllocation ? this.memory.buffer : new ArrayBuffer(allocation.byteLength),
        allocation.baseAddress,
        allocation.byteLength / elementBytes,
      ),
      getIndex: (row, column) =>
        (row * allocation.stride + getColumnOffset(allocation, column * elementBytes)) / elementBytes,
    };
  }

  getTableView(tensor: Tensor): TableView {
    return { values: this.getMatrixView(tensor).values, stride: tensor.columns };
  }

  getInt32View(tensor: Tensor): Int32Array {
    const { baseAddress, rowCount } = this.allocateTensor(tensor);
    return new Int32Array(this.memory.buffer, baseAddress, rowCount * tensor.columns);
  }

  async dispose(): Promise<void> {
    await Promise.all(this.workerThreads.map((worker) => worker.terminate()));
  }

  private allocateTensor(tensor: Tensor): TensorAllocation {
    return this.planner.allocateTensor(tensor, 0);
  }
}
