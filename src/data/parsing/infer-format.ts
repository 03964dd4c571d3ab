import type { ColumnType, DataSpec } from '../../document/schema';
import { InputError } from '../../util/errors';
import { PLACEHOLDER_DATES } from './dates';
import type { ColumnFormat, ParsedColumn, StoredFormat } from './parsed-column';
import { findRepeatedOutliers } from './repeated-outliers';
import type { TableParser } from './table-parser';
import { detectColumnUnit } from './units';

export const getExplicitType = ({ types = {} }: Pick<DataSpec, 'types'>, name: string) =>
  Object.hasOwn(types, name) ? types[name] : undefined;

function detectMissingCodes(column: ParsedColumn, parser: TableParser): number[] {
  const codes = column.sentinelCandidates.filter(({ isSentinel }) => isSentinel).map(({ value }) => value);
  if (parser.inference === 1 || !parser.detectsSentinels) return codes;
  const { type } = column.format;
  if (type === 'date')
    return PLACEHOLDER_DATES.filter((days) => column.values.some((block) => block.includes(days)));
  return type === 'number' ? [...new Set([...codes, ...findRepeatedOutliers(column, parser.table)])] : codes;
}

type ColumnSpec = Partial<Pick<DataSpec, 'types' | 'targets' | 'task'>>;

/** Returns the type that the column `name` has without `data.types` and stored weights. */
export function inferColumnType(parser: TableParser, spec: ColumnSpec, name: string): ColumnType {
  const column = parser.getColumn(name);
  const role = spec.targets?.includes(name) ? 'target' : 'input';
  // A regression target is a number, even if it looks like a code.
  const isRegressionTarget = role === 'target' && (spec.task === 'regression' || spec.targets?.length !== 1);
  if (isRegressionTarget && parser.getProfile(column).cellType === 'number') return 'number';
  const type = parser.inferType(column, role);
  return type === 'empty' ? 'category' : type;
}

/** Parses the column `name` with its explicit type, else with `previousFormat`, else with an inferred format. */
export function parseColumn(
  parser: TableParser,
  spec: ColumnSpec,
  name: string,
  previousFormat?: StoredFormat,
): ParsedColumn {
  const column = parser.getColumn(name);
  const role = spec.targets?.includes(name) ? 'target' : 'input';
  const { cellType } = parser.getProfile(column);
  const ruleType = parser.inferType(column, role);
  const requestedType =
    getExplicitType(spec, name) ?? previousFormat?.type ?? inferColumnType(parser, spec, name);
  const type = role === 'target' && requestedType === 'text' ? 'category' : requestedType;
  const hasSuffix = type === 'number' && cellType === 'category';
  const unit = previousFormat?.unit ?? (hasSuffix ? detectColumnUnit(column, parser.inference) : undefined);
  const format: ColumnFormat = { ...previousFormat, column: name, unit, type };
  const rule = type === ruleType ? parser.findRule(column, role) : undefined;
  const parsed = parser.parse(format);
  // Existing weights require `previousFormat`, so newly detected sentinels are not applied.
  if (previousFormat) return { ...parsed, rule };
  const missingCodes = detectMissingCodes(parsed, parser);
  const masked = missingCodes.length === 0 ? parsed : parser.parse({ ...format, missingCodes });
  const symbol = parser.inference > 1 ? masked.unitSymbols.keys().find(Boolean) : undefined;
  return { ...masked, rule, format: { ...masked.format, ...(symbol && { symbol }) } };
}

/** Returns undefined if parsing requires another setting. That error is reported when the model loads. */
export function tryParseColumn(parser: TableParser, name: string): ParsedColumn | undefined {
  try {
    return parseColumn(parser, {}, name);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return undefined;
  }
}
