// The Data page's summaries of the split and the target, with their controls.

import type { SplitKeySettings } from '../../src/protocol/domain';
import type { ColumnView, DatasetView, NetworkView, SplitView } from '../../src/protocol/view-types';
import { formatCount } from '../../src/util/format';
import { formatTruncatedList, pluralize } from '../../src/util/text';
import { Dropdown } from '../controls';
import { SPLIT_LABELS } from '../controls/selectors';
import { isEditable, sendAction, sendEdit } from '../state/host';

const MAX_LISTED_CLASSES = 12;
const SPLIT_NAMES = ['train', 'validation', 'test'] as const;

interface DataSummaryProps {
  readonly data: DatasetView;
  readonly view: NetworkView;
}

function formatSplitOption({ group, time }: SplitKeySettings): string {
  if (group) return `by group: ${group}`;
  if (time) return `by time: ${time}`;
  if (group === false) return time === false ? 'at random' : 'automatic, never by group';
  return time === false ? 'automatic, never by time' : 'automatic';
}

function SplitControl({ split, columns }: { split: SplitView; columns: readonly ColumnView[] }) {
  const { description, ...current } = split;
  const candidates = columns.filter(({ role, type }) => role !== 'target' && type !== 'text');
  const choices: SplitKeySettings[] = [
    {},
    { group: false, time: false },
    ...candidates.flatMap(({ name, type }) => (type === 'date' || type === 'number' ? { time: name } : [])),
    ...candidates.map(({ name }) => ({ group: name })),
    current,
  ];
  const choicesByText = new Map(choices.map((choice) => [formatSplitOption(choice), choice]));
  return (
    <>
      <div class="data-setting">
        <span class="muted">Split</span>
        <Dropdown
          label="Split"
          value={formatSplitOption(current)}
          options={[...choicesByText.keys()].map((text) => [text, text])}
          disabled={!isEditable.value}
          onChange={(text) => sendEdit({ kind: 'setSplit', ...choicesByText.get(text) })}
        />
      </div>
      <p class="muted">{description}</p>
    </>
  );
}

function PositiveClassControl({
  classes,
  positiveClass: { index, isExplicit },
}: {
  classes: readonly string[];
  positiveClass: NonNullable<DatasetView['positiveClass']>;
}) {
  return (
    <>
      <div class="data-setting">
        <span class="muted">Positive class</span>
        <Dropdown
          label="Positive class"
          value={isExplicit ? String(index) : 'automatic'}
          options={[
            ['automatic', 'automatic'],
            ...classes.map((label, classIndex) => [String(classIndex), label] as const),
          ]}
          disabled={!isEditable.value}
          onChange={(option) =>
            sendEdit({
              kind: 'setSetting',
              path: ['data', 'positiveClass'],
              value: option === 'automatic' ? undefined : classes[Number(option)],
            })
          }
        />
      </div>
      <p class="muted">Precision, recall and F1 refer to “{classes[index]}”.</p>
    </>
  );
}

function SplitSummary({ data: { rowCounts, split, columns } }: { data: DatasetView }) {
  const splitNames = SPLIT_NAMES.filter((name) => rowCounts[name] > 0);
  return (
    <section>
      <h2>Rows</h2>
      <div class="stacked-bar" aria-hidden="true">
        {splitNames.map((name) => (
          <span key={name} class={name} style={{ flex: rowCounts[name] }} />
        ))}
      </div>
      <div class="value-list">
        {splitNames.map((name) => (
          <span key={name} class={name}>
            <strong>{formatCount(rowCounts[name])}</strong> {SPLIT_LABELS[name]}
          </span>
        ))}
      </div>
      {split && <SplitControl split={split} columns={columns} />}
    </section>
  );
}

function TargetSummary({ data, view: { targets, classes, inputCount } }: DataSummaryProps) {
  return (
    <section>
      <h2>
        {classes ? 'Classification' : 'Regression'}
        {data.canSwitchTask && (
          <button
            class="link"
            disabled={!isEditable.value}
            onClick={() =>
              sendEdit({
                kind: 'setSetting',
                path: ['data', 'task'],
                value: classes ? 'regression' : 'classification',
              })
            }
          >
            {classes ? 'Predict a Number Instead' : 'Predict Classes Instead'}
          </button>
        )}
      </h2>
      <p>
        Predicts <strong>{formatTruncatedList(targets)}</strong> from {pluralize(inputCount, 'input column')}.
      </p>
      {classes && (
        <p>
          {pluralize(classes.length, 'class', 'classes')}: {formatTruncatedList(classes, MAX_LISTED_CLASSES)}.{' '}
          {data.canNameClasses && (
            <button class="link" disabled={!isEditable.value} onClick={() => sendAction('nameClasses')}>
              Name the Classes…
            </button>
          )}
        </p>
      )}
      {classes && data.positiveClass && (
        <PositiveClassControl classes={classes} positiveClass={data.positiveClass} />
      )}
    </section>
  );
}

export const DataSummary = ({ data, view }: DataSummaryProps) => (
  <div class="data-summary">
    <SplitSummary data={data} />
    <TargetSummary data={data} view={view} />
  </div>
);
