// Builds the encoding that an imported document stores under `fitted`.

import type { Encoding, InputEncoding } from '../document/schema';
import { createClassTarget } from './class-labels';
import type { ColumnNames } from './column-names';
import type { ImportedColumnEncoding } from './input-encoding';
import type { ImportedOutput } from './output-layer';

/** ONNX models store no input ranges, so sliders span ± this value in scaled units. */
const DEFAULT_HALF_RANGE = 3;

export function createInputEncoding(
  columnEncoding: ImportedColumnEncoding,
  column: string,
  type?: string,
): InputEncoding {
  if (columnEncoding.type === 'category') return { column, ...columnEncoding };
  if (type === 'boolean') return { column, ...columnEncoding, type, min: 0, max: 1 };
  const { center, factor } = columnEncoding;
  const halfRange = factor && DEFAULT_HALF_RANGE / Math.abs(factor);
  return {
    column,
    ...columnEncoding,
    ...(type === 'date' && { type }),
    min: columnEncoding.min ?? center - halfRange,
    max: columnEncoding.max ?? center + halfRange,
  };
}

export function createEncoding(
  inputs: InputEncoding[],
  { classes, hasStringLabels }: ImportedOutput,
  names: ColumnNames,
  isBounded?: (targetIndex: number) => boolean,
): Encoding {
  const [column] = names.targets;
  return {
    scale: inputs.some(({ center, factor }) => center !== 0 || factor !== 1) ? 'standard' : 'none',
    inputs,
    targets: classes
      ? [createClassTarget(column, classes, hasStringLabels)]
      : names.targets.map((name, index) => ({
          column: name,
          type: 'number',
          center: 0,
          factor: 1,
          baseline: 0,
          ...(isBounded?.(index) && { lowerBound: 0 }),
        })),
  };
}
