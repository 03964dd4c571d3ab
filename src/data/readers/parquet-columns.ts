// Maps the fields of a Parquet schema to table columns, and their values to cells.

import { tableFromIPC, Type, type Field } from '@uwdata/flechette';
import { parquetSchema, type FileMetaData, type SchemaElement, type SchemaTree } from 'hyparquet';
import { quoteString } from '../../util/text';
import type { ReadOptions } from './reader';

/** Indexed by Arrow's time unit. */
const TICKS_PER_SECOND = [1, 1e3, 1e6, 1e9];
const TIME_UNITS = ['SECONDS', 'MILLIS', 'MICROS', 'NANOS'];
const MAX_EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

type CellGetter = (row: readonly unknown[]) => unknown;

export interface ColumnPlan {
  /** The top-level fields to decode. A row has their values in this order. */
  readonly fields: readonly string[];
  readonly columns: readonly { readonly name: string; readonly getCell: CellGetter }[];
}

/** Returns the shortest decimal that `round` maps to `value`, such as 39.1 for the float32 39.099998. */
function shortenFloat(value: number, round: (value: number) => number): number {
  // The arithmetic is exact in this range, and much faster than formatting.
  const isExactRange = Math.abs(value) > 1e-12 && Math.abs(value) < 2 ** 24;
  const candidateCount = isExactRange ? POWERS_OF_TEN.length : 9;
  for (let index = 0; index < candidateCount; index++) {
    const candidate = isExactRange
      ? Math.round(value * POWERS_OF_TEN[index]) / POWERS_OF_TEN[index]
      : Number(value.toPrecision(index + 1));
    if (round(candidate) === value) return candidate;
  }
  return value;
}

/** Rounds to the 11 significant bits of a float16. */
function roundToFloat16(value: number): number {
  const spacing = 2 ** (Math.max(-14, Math.floor(Math.log2(Math.abs(value)))) - 10);
  return Math.round(value / spacing) * spacing;
}

const parseSignedInteger = (bytes: Uint8Array): bigint =>
  BigInt.asIntN(8 * bytes.length, BigInt(`0x${Buffer.from(bytes).toString('hex')}`));

/** Returns the ticks per second of a duration or a time of day. Only the Arrow schema marks a duration. */
function getTickRate(
  { logical_type: type, converted_type: legacyType }: SchemaElement,
  field?: Field,
): number | undefined {
  if (field?.type.typeId === Type.Duration) return TICKS_PER_SECOND[field.type.unit];
  const unit = type?.type === 'TIME' ? type.unit : /^TIME_(.*)/.exec(legacyType ?? '')?.[1];
  return unit === undefined ? undefined : TICKS_PER_SECOND[TIME_UNITS.indexOf(unit)];
}

/** Returns the conversion of a non-null value, if any. Removes from `element` a type that hyparquet would round. */
function createConverter(element: SchemaElement, field?: Field): ((value: unknown) => unknown) | undefined {
  const { type, logical_type: logicalType, precision = 0, scale = 0 } = element;
  if (type === 'FLOAT') return (value) => shortenFloat(value as number, Math.fround);
  if (logicalType?.type === 'FLOAT16') return (value) => shortenFloat(value as number, roundToFloat16);
  const tickRate = getTickRate(element, field);
  if (tickRate !== undefined) return (value) => Number(value) / tickRate;
  if (precision <= MAX_EXACT_DIGITS || scale !== 0 || type === 'BYTE_ARRAY') return undefined;
  element.converted_type = element.logical_type = undefined;
  return (value) => (value instanceof Uint8Array ? parseSignedInteger(value) : value);
}

const listLeaves = (node: SchemaTree): SchemaElement[] =>
  node.children.length === 0 ? [node.element] : node.children.flatMap(listLeaves);

const isStruct = ({ children, element }: SchemaTree): boolean =>
  children.length > 0 &&
  !element.converted_type &&
  !element.logical_type &&
  element.repetition_type !== 'REPEATED';

function readArrowFields({ key_value_metadata: entries }: FileMetaData): Field[] {
  const schema = entries?.find(({ key }) => key === 'ARROW:schema')?.value;
  return schema ? tableFromIPC(new Uint8Array(Buffer.from(schema, 'base64'))).schema.fields : [];
}

/** Since inference version 2, a struct gives a column per field, such as `size.width`, and values are converted. */
export function planColumns(
  metadata: FileMetaData,
  tableName: string,
  { inference, diagnostics }: ReadOptions,
): ColumnPlan {
  const excludeColumn = ({ path }: SchemaTree, type: string): [] => {
    diagnostics.warn(
      'unreadable-column',
      `${tableName}: excluded the column ${quoteString(path.join('.'))}, because its type (${type}) is not supported.`,
    );
    return [];
  };

  function planField(
    node: SchemaTree,
    getValue: CellGetter,
    siblingFields: readonly Field[],
  ): ColumnPlan['columns'] {
    const name = node.path.join('.');
    if (inference === 1) return [{ name, getCell: getValue }];
    const field = siblingFields.find((sibling) => sibling.name === node.element.name);
    if (isStruct(node)) {
      const childFields = field?.type.typeId === Type.Struct ? field.type.children : [];
      return node.children.flatMap((child) =>
        planField(
          child,
          (row) => (getValue(row) as Record<string, unknown> | undefined)?.[child.element.name],
          childFields,
        ),
      );
    }
    if (
      node.children.length > 0 &&
      listLeaves(node).some(({ type }) => type === 'FLOAT' || type === 'DOUBLE')
    )
      return excludeColumn(node, 'a list or map of floating-point numbers');
    if (getTickRate(node.element, field) !== undefined)
      diagnostics.info(
        'duration-in-seconds',
        `${tableName}: durations and times of day are read as seconds.`,
      );
    const convert = createConverter(node.element, field);
    if (!convert) return [{ name, getCell: getValue }];
    const getCell: CellGetter = (row) => {
      const value = getValue(row);
      return value === null || value === undefined ? null : convert(value);
    };
    return [{ name, getCell }];
  }

  const readableNodes = parquetSchema(metadata).children.flatMap((node) => {
    const unsupportedType = listLeaves(node)
      .map((leaf) => leaf.converted_type)
      .find((type) => type === 'INTERVAL' || type === 'BSON');
    return unsupportedType ? excludeColumn(node, unsupportedType) : [node];
  });
  const arrowFields = inference === 1 ? [] : readArrowFields(metadata);
  return {
    fields: readableNodes.map(({ element }) => element.name),
    columns: readableNodes.flatMap((node, index) => planField(node, (row) => row[index], arrowFields)),
  };
}
