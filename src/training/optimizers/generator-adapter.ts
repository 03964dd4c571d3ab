import type { Optimizer } from '../optimizer';

/** Yielded by an optimizer generator: a multiply-accumulate count, or the loss at the end of an epoch. */
export type WorkUnit = number | { readonly meanLoss: number };

/** Adapts the generator `steps` to an Optimizer. On convergence, `steps` returns the final mean loss. */
export function createOptimizerFromGenerator(
  steps: Generator<WorkUnit, number>,
  overrides: Pick<Optimizer, 'finalizeWeights' | 'getGrownSession'> = {},
): Optimizer {
  const state = { meanLoss: 0, hasConverged: false };
  const optimizer = {
    ...overrides,
    stepMacCount: 0,
    beginEpoch: () => undefined,
    step() {
      const { done, value } = steps.next();
      optimizer.stepMacCount = !done && typeof value === 'number' ? value : 0;
      if (done) [state.meanLoss, state.hasConverged] = [value, true];
      else if (typeof value !== 'number') state.meanLoss = value.meanLoss;
      return done === true || typeof value !== 'number';
    },
    getMeanLoss: () => state.meanLoss,
    hasConverged: () => state.hasConverged,
  };
  return optimizer;
}
