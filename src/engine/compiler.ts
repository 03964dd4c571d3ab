import type { Graph } from '../ir/graph';
import { fuseOperations, type FusedKernel } from './fusion';
import { SCRATCH_BYTES, type CompileTarget, type KernelContext } from './kernels/context';
import { generateIndexAddKernel } from './kernels/index-add';
import { generateLookupKernel, generateScatterKernel } from './kernels/lookup';
import { generateMatMulKernels } from './kernels/matmul';
import {
  generatePiecewiseLinearGradientKernel,
  generatePiecewiseLinearKernel,
} from './kernels/piecewise-linear';
import {
  generateConcatSlicesKernel,
  generateElementwiseKernel,
  generateGatherKernel,
  generateReduceKernel,
} from './kernels/rowwise';
import type { MemoryPlanner } from './memory-planner';
import { Assembler } from './wasm/assembler';
import { DISPATCH_FUNCTION_INDEX, encodeModule, type WasmFunction } from './wasm/binary';

/** How a kernel's tasks are divided among threads. */
export interface KernelPlan {
  readonly taskCount: number;
  readonly chunkCount: number;
  /** True if the kernel is so small that parallel execution may be slower than serial. */
  readonly needsAutotuning: boolean;
}

export interface CompiledModule {
  readonly bytes: Uint8Array<ArrayBuffer>;
  /** The scratch memory address of each thread. It has one entry if no kernel runs in parallel. */
  readonly scratchAddresses: readonly number[];
  readonly plans: readonly KernelPlan[];
}

export const getKernelExportName = (index: number): string => `kernel${index}`;
export const getGraphExportName = (index: number): string => `graph${index}`;

function generateKernelCode(kernel: FusedKernel, target: CompileTarget): KernelContext[] {
  const { mainOperation } = kernel;
  switch (mainOperation?.kind) {
    case 'matMul':
      return generateMatMulKernels(kernel, mainOperation, target);
    case 'reduce':
      return [generateReduceKernel(kernel, mainOperation, target)];
    case 'gather':
      return [generateGatherKernel(mainOperation, target)];
    case 'concatSlices':
      return [generateConcatSlicesKernel(mainOperation, target)];
    case 'indexAdd':
      return [generateIndexAddKernel(mainOperation, target)];
    case 'lookup':
      return [generateLookupKernel(mainOperation, target)];
    case 'scatter':
      return [generateScatterKernel(mainOperation, target)];
    case 'piecewiseLinear':
      return [generatePiecewiseLinearKernel(mainOperation, target)];
    case 'piecewiseLinearGradient':
      return [generatePiecewiseLinearGradientKernel(mainOperation, target)];
    case undefined:
      return [generateElementwiseKernel(kernel, target)];
  }
}

/** Compiles one module that exports a function `(batchStart, batchRowCount)` for each of `graphs`. */
export function compileGraphs(
  graphs: readonly Graph[],
  planner: MemoryPlanner,
  threadCount: number,
): CompiledModule {
  const mainScratchAddress = planner.allocateBytes(SCRATCH_BYTES);
  const kernels: WasmFunction[] = [];
  const plans: KernelPlan[] = [];

  const graphFunctions = graphs.map((graph, graphIndex) => {
    const target = { planner, threadCount, batchCapacity: graph.batchCapacity };
    const assembler = new Assembler();
    const [batchStart, batchRowCount] = assembler.parameters;
    for (const { assembler: kernelAssembler, taskCount, chunkCount, needsAutotuning } of fuseOperations(
      graph,
    ).flatMap((kernel) => generateKernelCode(kernel, target))) {
      const index = kernels.length;
      kernels.push(kernelAssembler.buildFunction(getKernelExportName(index)));
      plans.push({ taskCount, chunkCount: Math.min(chunkCount, taskCount), needsAutotuning });
      if (plans[index].chunkCount > 1) {
        assembler.emitCall(DISPATCH_FUNCTION_INDEX, [index, batchRowCount, batchStart, 0]);
      } else {
        assembler.emitLoop(0, taskCount, 1, (taskIndex) => {
          assembler.emitCall(DISPATCH_FUNCTION_INDEX + 1 + index, [
            taskIndex,
            batchRowCount,
            batchStart,
            mainScratchAddress,
          ]);
        });
      }
    }
    return assembler.buildFunction(getGraphExportName(graphIndex));
  });

  const workerCount = plans.some(({ chunkCount }) => chunkCount > 1) ? threadCount - 1 : 0;
  const scratchAddresses = [
    mainScratchAddress,
    ...Array.from({ length: workerCount }, () => planner.allocateBytes(SCRATCH_BYTES)),
  ];
  return { bytes: encodeModule([...kernels, ...graphFunctions], workerCount > 0), scratchAddresses, plans };
}
