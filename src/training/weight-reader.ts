import type { MatrixView } from '../engine/runtime';
import type { ByParameter } from '../model/layers/parameter-spec';
import type { ParameterReader } from '../model/weights';

export type LayerViews = ByParameter<MatrixView>;

/** Returns a reader of individual weights directly from `views`, without copying. */
export function createViewWeightReader(views: readonly LayerViews[]): ParameterReader {
  return {
    getElement(layer, name, row, column) {
      const view = views[layer][name];
      return view?.values[view.getIndex(column, row)] ?? NaN;
    },
    getWeight: (layer, unit, column) =>
      views[layer].weight?.values[views[layer].weight.getIndex(column, unit)] ?? NaN,
    getBias: (layer, unit) => views[layer].bias?.values[unit] ?? NaN,
    gatherWeights({ ownerIndex, rows, columns, values }) {
      const { weight } = views[ownerIndex];
      if (!weight) return;
      const stride = weight.getIndex(1, 0);
      for (let cell = 0, unit = -1, baseIndex = 0; cell < values.length; cell++) {
        if (rows[cell] < 0) continue;
        if (rows[cell] !== unit) baseIndex = weight.getIndex(0, (unit = rows[cell]));
        values[cell] = weight.values[baseIndex + columns[cell] * stride];
      }
    },
  };
}
