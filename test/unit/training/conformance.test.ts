import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { assertClose, predictInProcess, ROOT, trainInProcess } from '../../support/core';

const TOLERANCES = { f64: 1e-9, f32: 2e-4 };
const directory = process.env.CONFORMANCE_CASES ?? join(ROOT, 'test/conformance');
const cases = ['cases.json', 'more-cases.json', 'kind-cases.json', 'embedding-cases.json'].flatMap((name) =>
  JSON.parse(readFileSync(join(directory, name), 'utf8')),
);

for (const [precision, tolerance] of Object.entries(TOLERANCES)) {
  describe(`conformance with PyTorch in ${precision}`, () => {
    for (const { name, network, outputs, trained: expectedLayers } of cases) {
      it(name, async () => {
        const initialDocument = { ...network, training: { ...network.training, precision } };
        assertClose((await predictInProcess(initialDocument)).outputs, outputs, tolerance, 'outputs');

        const { document } = await trainInProcess(initialDocument);
        for (const layer of document.layers) {
          for (const [key, expected] of Object.entries(expectedLayers[layer.name])) {
            assertClose(layer.parameters?.[key] ?? layer[key], expected, tolerance, `${layer.name}.${key}`);
          }
        }
      });
    }
  });
}
