import type { GeneratorSpec } from '../document/schema';
import { InputError } from '../util/errors';
import { checkLimit } from '../util/limits';
import { Random } from '../util/random';
import { pluralize } from '../util/text';

/** Returns a noise-free point and its class. `progress` increases linearly from 0 to 1 over the rows. */
type PointGenerator = (
  index: number,
  progress: number,
  random: Random,
) => [x1: number, x2: number, label: number];

const polarToCartesian = (radius: number, angle: number): [number, number] => [
  radius * Math.cos(angle),
  radius * Math.sin(angle),
];

const POINT_GENERATORS: Record<Exclude<GeneratorSpec['name'], 'curve' | 'blobs'>, PointGenerator> = {
  xor: (index, _, random) => {
    const [a, b] = [index % 2, (index >> 1) % 2];
    const sampleCoordinate = (side: number) => (2 * side - 1) * (0.1 + 0.9 * random.nextUniform());
    return [sampleCoordinate(a), sampleCoordinate(b), a ^ b];
  },
  circles: (index, progress) => [
    ...polarToCartesian(index % 2 ? 0.45 : 1, 2 * Math.PI * progress),
    index % 2,
  ],
  moons: (index, progress) => {
    const [x, y] = polarToCartesian(1, Math.PI * progress);
    return index % 2 ? [0.5 - x, 0.25 - y, 1] : [x - 0.5, y - 0.25, 0];
  },
  spirals: (index, progress) => [
    ...polarToCartesian(0.1 + 0.9 * progress, 3 * Math.PI * progress + Math.PI * (index % 2)),
    index % 2,
  ],
};

export const GENERATOR_DEFAULTS = { rows: 400, noise: 0.05, seed: 1, inputs: 2, classes: 3 };

/** Centers lie on a circle in the first two dimensions, and are random in the others. */
function createBlobCenters(inputCount: number, classCount: number, seed: number): number[][] {
  const random = new Random(seed, 'centres');
  return Array.from({ length: classCount }, (_, label) => {
    const planeCoordinates =
      inputCount === 1
        ? [(2 * label) / (classCount - 1) - 1]
        : polarToCartesian(0.7, (2 * Math.PI * label) / classCount);
    return Array.from(
      { length: inputCount },
      (__, axis) => planeCoordinates.at(axis) ?? 0.1 * random.nextNormal(),
    );
  });
}

/** The returned `rows` are generated lazily and can be iterated only once. */
export function generateSyntheticData(spec: GeneratorSpec): { columns: string[]; rows: Iterable<number[]> } {
  const { name, rows, noise, seed, inputs, classes } = { ...GENERATOR_DEFAULTS, ...spec };
  const unsupportedKey = (['inputs', 'classes'] as const).find((key) => name !== 'blobs' && key in spec);
  if (unsupportedKey)
    throw new InputError(
      'conflicting-keys',
      `This key applies only to the generator "blobs", not to "${name}".`,
      ['data', 'generate', unsupportedKey],
    );
  checkLimit('generatedCells', rows * inputs, `The table would have ${pluralize(rows * inputs, 'cell')}`, [
    'data',
    'generate',
  ]);
  const random = new Random(seed, name);
  const centers = createBlobCenters(inputs, classes, seed);
  const roundValue = (value: number) => Math.round(value * 1e6) / 1e6;
  const addNoise = (value: number) => roundValue(value + noise * random.nextNormal());
  const createRow = (index: number): number[] => {
    const progress = index / (rows - 1);
    if (name === 'curve')
      return [
        roundValue(2 * progress - 1),
        addNoise(Math.sin(2 * Math.PI * (2 * progress - 1)) / 2 + progress),
      ];
    if (name === 'blobs') {
      const label = index % centers.length;
      return [...centers[label].map((center) => center + 0.15 * random.nextNormal()).map(addNoise), label];
    }
    const [x1, x2, label] = POINT_GENERATORS[name](index, progress, random);
    return [addNoise(x1), addNoise(x2), label];
  };
  function* generateRows() {
    for (let index = 0; index < rows; index++) yield createRow(index);
  }
  return {
    columns: name === 'curve' ? ['x', 'y'] : [...centers[0].map((_, axis) => `x${axis + 1}`), 'class'],
    rows: generateRows(),
  };
}
