import { assertClose, predictInProcess } from '../../support/core';

/** x, then PyTorch's `F.gelu(x)` in f64. */
const POINTS = [
  [-1e30, 0.0],
  [-41.0, 0.0],
  [-7.5, -2.393918396847994e-13],
  [-3.0, -0.00404969409489031],
  [-0.75, -0.16997051428265111],
  [-0.001, -0.000499601057786089],
  [0.0, 0.0],
  [0.3, 0.1853734266566858],
  [1.5, 1.399789198096713],
  [5.0, 4.999998566742141],
  [9.0, 9.0],
  [1000.0, 1000.0],
];

describe('exactGelu', () => {
  for (const [precision, tolerance] of Object.entries({ f32: 2e-7, f64: 1e-15 })) {
    it(`matches PyTorch’s default GELU in ${precision}`, async () => {
      const { outputs } = await predictInProcess({
        version: 1,
        data: { columns: ['x', 'y'], rows: POINTS, targets: ['y'] },
        layers: [{ activation: 'exactGelu', weights: [[1]], bias: [0] }],
        training: { precision },
      });
      assertClose(
        outputs,
        POINTS.map(([, y]) => [y]),
        tolerance,
      );
    });
  }
});
