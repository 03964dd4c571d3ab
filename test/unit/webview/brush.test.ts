import assert from 'node:assert/strict';
import { computeStrokeCoverage, getPixelAt } from '../../../webview/panels/brush';

const BINARY_IMAGE = { width: 5, height: 5, isBinary: true };
const listCoveredPixels = (coverages) => [...coverages.keys()].filter((pixel) => coverages[pixel] > 0);

describe('the brush', () => {
  it('covers only the clicked pixel of a binary image, also near its corner', () => {
    for (const point of [
      { x: 2.5, y: 1.5 },
      { x: 2.02, y: 1.98 },
    ])
      assert.deepEqual(listCoveredPixels(computeStrokeCoverage(BINARY_IMAGE, point, point)), [7]);
  });

  it('leaves no gap between two distant pointer positions', () => {
    const coverages = computeStrokeCoverage(BINARY_IMAGE, { x: 0.5, y: 0.5 }, { x: 4.5, y: 4.5 });
    assert.deepEqual(listCoveredPixels(coverages), [0, 6, 12, 18, 24]);
  });

  it('draws a wider stroke with soft edges in a larger greyscale image', () => {
    const image = { width: 28, height: 28, isBinary: false };
    const coverages = computeStrokeCoverage(image, { x: 10.5, y: 0 }, { x: 10.5, y: 28 });
    assert.deepEqual(
      coverages.slice(8, 13).map((coverage) => coverage.toFixed(1)),
      ['0.0', '0.7', '1.0', '0.7', '0.0'],
    );
  });

  it('clamps a position outside the image to its edge', () => {
    assert.equal(getPixelAt({ x: 7, y: -1 }, BINARY_IMAGE), 4);
  });
});
