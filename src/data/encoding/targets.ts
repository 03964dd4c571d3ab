import type { ClassTarget, DataSpec, Encoding, NumericTarget } from '../../document/schema';

export type Task = NonNullable<DataSpec['task']>;

/** Returns undefined for regression. */
export function getClassTarget({ targets: [first] }: Pick<Encoding, 'targets'>): ClassTarget | undefined {
  return 'classes' in first ? first : undefined;
}

export const getTask = (encoding: Pick<Encoding, 'targets'>): Task =>
  getClassTarget(encoding) ? 'classification' : 'regression';

export function getNumericTargets({ targets }: Pick<Encoding, 'targets'>): NumericTarget[] {
  return targets.filter((target) => 'factor' in target);
}
