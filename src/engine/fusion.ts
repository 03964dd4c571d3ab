import { getOperationInputs, type Elementwise, type Graph, type Operation } from '../ir/graph';
import { isSameShape, type Shape, type Tensor } from '../ir/tensor';

/** One loop over `shape`: `mainOperation`, then the elementwise `epilogue` on its result in registers. */
export interface FusedKernel {
  readonly shape: Shape;
  readonly mainOperation?: Exclude<Operation, Elementwise>;
  readonly epilogue: Elementwise[];
  /** The results that are read outside the kernel. Only these are written to memory. */
  readonly storedTensors: Set<Tensor>;
}

function eliminateDeadCode(operations: readonly Operation[]): Operation[] {
  const liveTensors = new Set<Tensor>();
  const liveOperations = operations.toReversed().filter((operation) => {
    if (operation.out.storage === 'temporary' && !liveTensors.has(operation.out)) return false;
    for (const input of getOperationInputs(operation)) liveTensors.add(input);
    return true;
  });
  return liveOperations.reverse();
}

function canFuse({ shape, mainOperation }: FusedKernel, { out }: Elementwise): boolean {
  if (!isSameShape(shape, out)) return false;
  if (!mainOperation) return true;
  return (
    (mainOperation.kind === 'matMul' || mainOperation.kind === 'reduce') &&
    !getOperationInputs(mainOperation).includes(out)
  );
}

/**
 * Groups operations into kernels. An elementwise operation is fused into the last kernel that it depends on
 * if their shapes match, so a weight update runs in the matrix product that computes its gradient.
 */
export function fuseOperations(graph: Graph): FusedKernel[] {
  const kernels: FusedKernel[] = [];
  const lastWrite = new Map<Tensor, number>();
  const lastUse = new Map<Tensor, number>();

  for (const operation of eliminateDeadCode(graph.operations)) {
    const { out } = operation;
    const inputs = getOperationInputs(operation);
    let kernelIndex = Math.max(lastUse.get(out) ?? -1, ...inputs.map((input) => lastWrite.get(input) ?? -1));

    if (operation.kind !== 'elementwise') {
      kernelIndex =
        kernels.push({ shape: out, mainOperation: operation, epilogue: [], storedTensors: new Set() }) - 1;
    } else if (kernelIndex >= 0 && canFuse(kernels[kernelIndex], operation)) {
      kernels[kernelIndex].epilogue.push(operation);
    } else {
      kernelIndex = kernels.push({ shape: out, epilogue: [operation], storedTensors: new Set() }) - 1;
    }

    for (const input of inputs) {
      const writerIndex = lastWrite.get(input) ?? kernelIndex;
      if (writerIndex !== kernelIndex) kernels[writerIndex].storedTensors.add(input);
      lastUse.set(input, Math.max(kernelIndex, lastUse.get(input) ?? -1));
    }
    if (out.storage !== 'temporary') kernels[kernelIndex].storedTensors.add(out);
    lastWrite.set(out, kernelIndex);
    lastUse.set(out, kernelIndex);
  }
  return kernels;
}
