import { Random } from '../../src/util/random';
import { createArray } from './core';

export const getTownEffect = (town) => 3 * Math.sin(town * town);

/** Inline rows in which y = 2 x + `effectScale` × the town's effect + noise with a standard deviation of 0.58. */
export function createTownData(townCount, rowCount, { effectScale = 1, ...overrides } = {}) {
  const random = new Random(1, 'towns');
  const drawUniform = () => 2 * random.nextUniform() - 1;
  const rows = createArray(rowCount, (row) => {
    const [town, x] = [row % townCount, drawUniform()];
    return [x, `town${town}`, 2 * x + effectScale * getTownEffect(town) + drawUniform()];
  });
  return { columns: ['x', 'town', 'y'], rows, targets: ['y'], scale: 'auto', group: false, ...overrides };
}
