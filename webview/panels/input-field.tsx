// The control for one input column in Try it.

import { MS_PER_DAY } from '../../src/protocol/domain';
import type { RawInputs } from '../../src/protocol/queries';
import type { InputView } from '../../src/protocol/view-types';
import { formatCount, formatNumber } from '../../src/util/format';
import { ceilToNiceNumber } from '../charts/ticks';
import { Dropdown, Slider, TextField, toDropdownOptions } from '../controls';
import { parseNumberInput } from '../controls/field-values';
import { rawInputs } from '../state/ui-state';

const SLIDER_STEP_COUNT = 200;

export function setInputCells(changes: RawInputs['cells']): void {
  const { row, cells } = rawInputs.value;
  if (changes.length > 0) rawInputs.value = { row, cells: [...new Map([...cells, ...changes])] };
}

const setInputCell = (column: string, text: string): void => setInputCells([[column, text]]);

/** Formats 2025-02-14T06:31:30Z as 2025-02-14 06:31. */
const truncateToMinutes = (date: string): string => date.replace(/T(\d\d:\d\d):[\d.]+Z$/, ' $1');

/** Returns days since 1970. A time without a zone is in UTC, as in a table. */
const parseDays = (date: string): number =>
  Date.parse(date.replace(/[ T](\d\d:[\d:.]+)$/, 'T$1Z')) / MS_PER_DAY;

/** Returns the date `day` with the time of day of `previousDays`. */
function moveToDay(day: number, previousDays: number): string {
  const timeOfDay = previousDays - Math.floor(previousDays) || 0;
  return new Date(Math.round((day + timeOfDay) * MS_PER_DAY)).toJSON().replace('T00:00:00.000Z', '');
}

export function InputField({
  input: { column, type: columnType, min, max, labels, labelCount, isPercent },
  cell,
}: {
  input: InputView;
  cell: string;
}) {
  const text = new Map(rawInputs.value.cells).get(column) ?? cell;
  const isDate = columnType === 'date';
  const value = isDate ? parseDays(text) : parseNumberInput(text);
  const step = isDate ? 1 : ceilToNiceNumber((max - min || 1) / SLIDER_STEP_COUNT);
  const handleSliderInput = (newValue: number) =>
    setInputCell(column, isDate ? moveToDay(newValue, value) : String(newValue));
  const formattedValue = isPercent ? `${formatNumber(100 * value, 6)}%` : formatNumber(value, 6);
  const handleTextChange = (inputText: string) => {
    const number = isPercent
      ? parseNumberInput(inputText.replace(/\s*%$/, '')) / 100
      : parseNumberInput(inputText);
    setInputCell(column, isDate || Number.isNaN(number) ? inputText : String(Number(number.toPrecision(15))));
  };
  return (
    <div class={`input-field is-${columnType}`}>
      <span>{column}</span>
      {labels ? (
        <Dropdown
          label={column}
          value={text}
          options={[
            ...toDropdownOptions(labels),
            ...(labels.includes(text) ? [] : [[text, text || '(missing)'] as const]),
          ]}
          onChange={(newValue) => setInputCell(column, newValue)}
        />
      ) : labelCount ? (
        <TextField
          label={column}
          value={text}
          placeholder={columnType === 'text' ? 'any text' : `one of ${formatCount(labelCount)} values`}
          onChange={(newValue) => setInputCell(column, newValue)}
        />
      ) : (
        <>
          <Slider
            label={`Slide ${column}`}
            min={Math.floor(min / step) * step}
            max={Math.ceil(max / step) * step}
            step={step}
            value={Number.isNaN(value) ? min : isDate ? Math.floor(value) : value}
            onInput={handleSliderInput}
          />
          <TextField
            label={column}
            value={isDate ? truncateToMinutes(text) : Number.isNaN(value) ? text : formattedValue}
            placeholder="missing"
            onChange={handleTextChange}
          />
        </>
      )}
    </div>
  );
}
