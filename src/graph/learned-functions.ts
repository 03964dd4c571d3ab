// Reads what a feature transform has learned: curves of numbers, values of categories, and factors.

import { getParameterOwnerIndex, type Architecture } from '../model/architecture';
import { getLayerType } from '../model/layers';
import type { ElementReader } from '../model/layers/explanation';
import type { CategoryValue, PiecewiseLinearFunction } from '../model/layers/layer-type';
import type { ParameterReader } from '../model/weights';
import type { FeatureRange } from './input-slots';
import { getMaxMagnitude, sampleRange } from './quantization';
import type { ColumnGlyph, LayerView } from './types';

const GLYPH_LIMITS = { neurons: 16, curves: 4, knots: 24, points: 48 };

/** A neuron has at most one of these. */
export interface LearnedFunction {
  readonly piecewiseLinear?: PiecewiseLinearFunction;
  readonly categoryValues?: readonly CategoryValue[];
  readonly gain?: number;
}

export function readLearnedFunction(
  architecture: Architecture,
  reader: ParameterReader,
  layerIndex: number,
  unit: number,
): LearnedFunction {
  const layer = architecture.layers[layerIndex];
  const { gain, getPiecewiseLinearFunction } = getLayerType(layer);
  const readElement: ElementReader = ({ name, row, column }) =>
    reader.getElement(getParameterOwnerIndex(architecture, layerIndex, name), name, row, column);
  return {
    piecewiseLinear:
      layer.sampleNeuronFunction?.(unit, readElement) ??
      getPiecewiseLinearFunction?.(
        Array.from({ length: layer.weightColumnCount }, (_, column) =>
          readElement({ name: 'weight', row: unit, column }),
        ),
      ),
    categoryValues: layer.readCategoryValues?.(unit, readElement),
    gain: gain && readElement({ name: gain.parameter, row: unit, column: 0 }),
  };
}

const sampleItems = <T>(items: readonly T[], maxCount: number): T[] =>
  sampleRange(0, items.length, maxCount).map((index) => items[index]);

function summarizeFunctions(functions: readonly LearnedFunction[]): ColumnGlyph {
  const curves = functions.flatMap(({ piecewiseLinear }) =>
    piecewiseLinear ? [piecewiseLinear.knotValues] : [],
  );
  const [xs = [], ys = []] = functions.flatMap(({ categoryValues }) =>
    categoryValues ? [sampleItems(categoryValues, GLYPH_LIMITS.points).map(({ value }) => value)] : [],
  );
  const gains = functions.flatMap(({ gain }) => gain ?? []);
  return {
    curves: curves.slice(0, GLYPH_LIMITS.curves).map((values) => sampleItems(values, GLYPH_LIMITS.knots)),
    points: xs.map((x, index) => [x, ys.at(index) ?? 0]),
    gain: gains.length > 0 ? Math.hypot(...gains) / Math.sqrt(gains.length) : undefined,
  };
}

/** A layer's glyphs share one scale, so that a column from which it has learned little is drawn flat. */
function normalizeGlyphs(glyphs: readonly ColumnGlyph[]): ColumnGlyph[] {
  const scale =
    getMaxMagnitude(glyphs.flatMap(({ curves, points, gain = 0 }) => [...curves, ...points, gain].flat())) ||
    1;
  // Two decimals exceed the resolution of a glyph, and keep the message short.
  const normalize = (value: number) => Math.round((100 * value) / scale) / 100 || 0;
  return glyphs.map(({ curves, points, gain }) => ({
    curves: curves.map((values) => values.map(normalize)),
    points: points.map(([x, y]) => [normalize(x), normalize(y)]),
    gain: gain && normalize(gain),
  }));
}

/** Returns a glyph per layer and range. The list is empty for a layer that is no columnwise transform. */
export const buildColumnGlyphs = (
  architecture: Architecture,
  layers: readonly LayerView[],
  reader: ParameterReader,
  ranges: readonly FeatureRange[],
): ColumnGlyph[][] =>
  layers.map(({ featureOffsets }, viewIndex) =>
    !featureOffsets || viewIndex === 0
      ? []
      : normalizeGlyphs(
          ranges.map(({ firstFeature, featureCount }) => {
            const [start, end] = [featureOffsets[firstFeature], featureOffsets[firstFeature + featureCount]];
            return summarizeFunctions(
              Array.from({ length: Math.min(GLYPH_LIMITS.neurons, end - start) }, (_, index) =>
                readLearnedFunction(architecture, reader, viewIndex - 1, start + index),
              ),
            );
          }),
        ),
  );
