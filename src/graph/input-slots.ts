// Divides the input features into the rows of the graph: one per column, or one per feature of an expanded column.

import { formatCount } from '../util/format';
import type { InputColumnView, LayerView } from './types';

const MAX_EXPANDED_FEATURES = 32;
/** The expansion key of the columns that do not fit the height. No column has an empty name. */
const OVERFLOW_KEY = '';

export type FeatureRange = Pick<InputColumnView, 'firstFeature' | 'featureCount'>;

export interface SlotGroup {
  readonly key: string;
  readonly name: string;
  readonly isExpanded: boolean;
}

export interface InputSlot extends FeatureRange {
  readonly label: string;
  /** Defined if the slot can be expanded, or belongs to a group that can be folded. */
  readonly group?: SlotGroup;
  /** The expanded group that contains `group`. */
  readonly parentGroup?: SlotGroup;
}

function listColumnSlots(
  column: InputColumnView,
  labels: readonly string[],
  isExpanded: boolean,
): InputSlot[] {
  const { name, label, firstFeature, featureCount } = column;
  const createFeatureSlot = (feature: number) => ({
    firstFeature: feature,
    featureCount: 1,
    label: labels.at(feature) ?? name,
  });
  if (featureCount === 1) return [{ firstFeature, featureCount, label }];
  const group = { key: name, name, isExpanded };
  if (!isExpanded) return [{ firstFeature, featureCount, label, group }];
  const listedCount = featureCount > MAX_EXPANDED_FEATURES ? MAX_EXPANDED_FEATURES - 1 : featureCount;
  const slots = Array.from({ length: listedCount }, (_, index) => ({
    ...createFeatureSlot(firstFeature + index),
    group,
  }));
  const omittedCount = featureCount - listedCount;
  return omittedCount === 0
    ? slots
    : [
        ...slots,
        {
          firstFeature: firstFeature + listedCount,
          featureCount: omittedCount,
          label: `${formatCount(omittedCount)} more`,
          group,
        },
      ];
}

/** The columns after the first `maxColumnCount` − 1 share one slot, unless that is expanded. */
export function listInputSlots(
  { columns = [], labels = [], units }: LayerView,
  expandedKeys: readonly string[],
  maxColumnCount: number,
): InputSlot[] {
  const slotsByColumn = columns.map((column) =>
    listColumnSlots(column, labels, expandedKeys.includes(column.name)),
  );
  if (columns.length <= maxColumnCount) return slotsByColumn.flat();
  const overflowStart = maxColumnCount - 1;
  const label = `${formatCount(columns.length - overflowStart)} more`;
  const group = {
    key: OVERFLOW_KEY,
    name: `${label} columns`,
    isExpanded: expandedKeys.includes(OVERFLOW_KEY),
  };
  const { firstFeature } = columns[overflowStart];
  return [
    ...slotsByColumn.slice(0, overflowStart).flat(),
    ...(group.isExpanded
      ? slotsByColumn
          .slice(overflowStart)
          .flat()
          .map((slot) => (slot.group ? { ...slot, parentGroup: group } : { ...slot, group }))
      : [{ firstFeature, featureCount: units - firstFeature, label, group }]),
  ];
}
