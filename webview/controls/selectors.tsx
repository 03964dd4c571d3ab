// Selectors and legends shared by the panels and pages.

import type { ScoredSplit } from '../../src/protocol/queries';
import type { NetworkView } from '../../src/protocol/view-types';
import { getClassColor } from '../state/theme';
import { isLogScale, memberLabel, selectedSplit } from '../state/ui-state';
import { Checkbox, Dropdown } from '.';

const MAX_LEGEND_ENTRIES = 12;

export const SPLIT_LABELS: Record<ScoredSplit, string> = {
  train: 'training',
  outOfFold: 'out-of-fold',
  validation: 'validation',
  test: 'test',
};

/** Returns the key of a score as text: `train`, `out-of-fold`, `validation` or `test`. */
export const formatSplitName = (split: string): string =>
  split === 'outOfFold' ? SPLIT_LABELS[split] : split;

export const getSplitRowCount = ({ data, outOfFoldRowCount }: NetworkView, split: ScoredSplit): number =>
  split === 'outOfFold' ? outOfFoldRowCount : (data?.rowCounts[split] ?? 0);

/** Returns the test split only if the user selected it, to prevent accidental tuning on it. */
export const getDisplayedSplit = (view: NetworkView): ScoredSplit =>
  ([selectedSplit.value ?? 'validation', 'outOfFold'] as const).find(
    (split) => getSplitRowCount(view, split) > 0,
  ) ?? 'train';

/** Says which member of an ensemble the values next to it belong to. */
export const MemberNote = ({ suffix }: { suffix?: string }) =>
  memberLabel.value ? (
    <p class="member-note muted small">
      Values of {memberLabel.value}. {suffix}
    </p>
  ) : null;

export const LogScaleCheckbox = () => (
  <Checkbox label="log scale" checked={isLogScale.value} onChange={(checked) => (isLogScale.value = checked)}>
    log scale
  </Checkbox>
);

export function SplitSelector({
  view,
  displayedSplit = getDisplayedSplit(view),
  hasRows = (split) => getSplitRowCount(view, split) > 0,
}: {
  view: NetworkView;
  displayedSplit?: ScoredSplit;
  hasRows?: (split: ScoredSplit) => boolean;
}) {
  const options = Object.entries(SPLIT_LABELS).flatMap(([key, name]) =>
    hasRows(key as ScoredSplit) ? [[key, `${name} rows`] as const] : [],
  );
  return options.length < 2 ? null : (
    <Dropdown
      label="Rows to show"
      value={displayedSplit}
      options={options}
      onChange={(value) => (selectedSplit.value = value as ScoredSplit)}
    />
  );
}

export function IndexSelector({
  label,
  names,
  index,
  defaultIndex = 0,
  noneLabel,
}: {
  label: string;
  names: readonly string[];
  index: { value?: number };
  defaultIndex?: number;
  noneLabel?: string;
}) {
  const options = [
    ...(noneLabel ? [['-1', noneLabel] as const] : []),
    ...names.map((name, optionIndex) => [String(optionIndex), name] as const),
  ];
  return (
    <Dropdown
      label={label}
      value={String(Math.min(index.value ?? defaultIndex, names.length - 1))}
      options={options}
      onChange={(value) => (index.value = Number(value))}
    />
  );
}

export function ClassLegend({
  classes,
  classIndices = [...classes.keys()],
}: {
  classes: readonly string[];
  classIndices?: readonly number[];
}) {
  return classIndices.slice(0, MAX_LEGEND_ENTRIES).map((classIndex) => (
    <span
      key={classIndex}
      class="key dot clipped"
      title={classes[classIndex]}
      style={{ '--color': getClassColor(classIndex) }}
    >
      {classes[classIndex]}
    </span>
  ));
}

/** Omits the name of an inline table, which is its JSON key. */
export const formatRowLabel = (sourceLocation: string): string => sourceLocation.replace(/^data\.rows, /, '');
