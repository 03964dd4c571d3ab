// Parses a table's columns. An ambiguous decimal mark or date order that cannot be resolved is an error.

import { LATEST_INFERENCE_VERSION } from '../../document/latest-inference';
import type { ColumnType, DataSpec, InferenceVersion } from '../../document/schema';
import type { DocumentPath } from '../../util/diagnostics';
import { InputError } from '../../util/errors';
import { checkLimit } from '../../util/limits';
import { memoizeByIdentity } from '../../util/memoize';
import { formatSuggestion, pluralize, quoteString } from '../../util/text';
import { forEachDictionaryEntry, hasOnlyPlainNumbers } from '../table/dictionary';
import { formatRowLocation, getCells, type Column, type Table } from '../table/table';
import { isNaLabel, unifySpellings } from './category-labels';
import { isCensoredValue } from './censored-values';
import { ColumnProfile } from './column-profile';
import { findColumnRule, type ColumnRule } from './column-rules';
import { convertSerialDate } from './dates';
import {
  collectEvidence,
  DATE_ORDER_CONVENTION,
  DECIMAL_CONVENTION,
  type LocaleConvention,
} from './locale-conventions';
import { getUnitSymbol, parseInfinity, type DecimalMark } from './numbers';
import type { ColumnFormat, ParsedColumn, StoredFormat } from './parsed-column';
import { findSentinelCandidates, maskSentinels } from './sentinels';
import { createMissingValueRule, parseBoolean, type MissingValueRule } from './tokens';
import { convertToUnit, stripColumnUnit } from './units';

type ParsedCells = Omit<ParsedColumn, 'sentinelCandidates' | 'inference'>;

export class TableParser {
  readonly inference: InferenceVersion;
  /** An explicit `data.missing` disables sentinel detection. */
  readonly detectsSentinels: boolean;
  private readonly missingRule: MissingValueRule;
  private readonly columnsByName: Map<string, Column>;
  readonly getProfile = memoizeByIdentity(
    (column: Column) => new ColumnProfile(column, this.table, this.missingRule, this.inference),
  );
  private readonly ruleGetters = {
    input: memoizeByIdentity((column: Column) => findColumnRule(this.getProfile(column), 'input')),
    target: memoizeByIdentity((column: Column) => findColumnRule(this.getProfile(column), 'target')),
  };
  private readonly evidenceGetters = {
    decimal: memoizeByIdentity((column: Column) =>
      collectEvidence(column, DECIMAL_CONVENTION, this.inference),
    ),
    dateOrder: memoizeByIdentity((column: Column) =>
      collectEvidence(column, DATE_ORDER_CONVENTION, this.inference),
    ),
  };

  constructor(
    readonly table: Table,
    private readonly spec: Pick<DataSpec, 'missing' | 'decimal' | 'dateOrder' | 'inference'>,
  ) {
    this.inference = spec.inference ?? LATEST_INFERENCE_VERSION;
    this.detectsSentinels = !spec.missing;
    this.missingRule = createMissingValueRule(spec.missing, this.inference);
    this.columnsByName = new Map(table.columns.map((column) => [column.name, column]));
  }

  findRule(column: Column, role: 'input' | 'target' = 'input'): ColumnRule {
    return this.ruleGetters[role](column);
  }

  inferType(column: Column, role?: 'input' | 'target'): ColumnType | 'empty' {
    const { cellType } = this.getProfile(column);
    return cellType === 'empty' ? cellType : (this.findRule(column, role).type ?? cellType);
  }

  hasColumn(name: string): boolean {
    return this.columnsByName.has(name);
  }

  getColumn(name: string, path?: DocumentPath): Column {
    const column = this.columnsByName.get(name);
    if (column) return column;
    const names = [...this.columnsByName.keys()];
    const headerHint =
      names[0] === 'column1' ? ' No header was found; set "data.header" to its line number.' : '';
    // Without `path`, the column is required by a trained model, so no other column can replace it.
    const suggestion = path
      ? formatSuggestion(name, names)
      : formatSuggestion(name, names, 'The network requires it, even if its cells are empty.');
    throw new InputError(
      'unknown-column',
      `${this.table.name} has no column ${quoteString(name)}. ${suggestion}${headerHint}`,
      path,
    );
  }

  /** The `decimal` and `dateOrder` of `requestedFormat` apply only if this table's cells are ambiguous. */
  parse(requestedFormat: StoredFormat): ParsedColumn {
    const { type, missingCodes, symbol } = requestedFormat;
    const cells =
      type === 'category' && this.inference > 1
        ? this.parseLabels(requestedFormat)
        : this.parseCells(requestedFormat);
    const parsed = { ...cells, inference: this.inference, sentinelCandidates: [] };
    if (type !== 'number' && type !== 'date') return parsed;
    const codes = [...(missingCodes ?? []), ...(type === 'number' ? this.missingRule.missingNumbers : [])];
    const column = {
      ...parsed,
      format: { ...parsed.format, ...(symbol && { symbol }), ...(missingCodes && { missingCodes }) },
      values: codes.length > 0 ? parsed.values.map((block) => maskSentinels(block, codes)) : parsed.values,
    };
    return type === 'number' && this.detectsSentinels
      ? { ...column, sentinelCandidates: findSentinelCandidates(column) }
      : column;
  }

  /** Parses a category column with one spelling per label, and with "NA" as a label if it is one. */
  private parseLabels(format: StoredFormat): ParsedCells {
    const knownLabels = format.values ?? format.classes ?? [];
    const parsed = this.parseCells(format);
    const source = unifySpellings(parsed.source, parsed.labels, knownLabels);
    const hasNaLabel =
      !this.spec.missing &&
      source.blocks.some(({ stringEntries }) => stringEntries.includes('"NA"')) &&
      isNaLabel(parsed.labels, knownLabels);
    if (source === parsed.source && !hasNaLabel) return parsed;
    const isMissing = (text: string) => this.missingRule.isMissing(text) && !(hasNaLabel && text === 'NA');
    return this.parseCells(format, source, isMissing);
  }

  private parseCells(
    requestedFormat: ColumnFormat,
    rawColumn = this.getColumn(requestedFormat.column),
    isMissing = this.missingRule.isMissing,
  ): ParsedCells {
    const { type } = requestedFormat;
    const unit = type === 'number' ? requestedFormat.unit : undefined;
    const source = unit === undefined ? rawColumn : stripColumnUnit(rawColumn, unit, this.inference);
    const decimal =
      type === 'number' ? this.resolveColumnDecimalMark(source, requestedFormat.decimal) : undefined;
    const dateOrder =
      type === 'date'
        ? this.resolveConvention(source, DATE_ORDER_CONVENTION, requestedFormat.dateOrder)
        : undefined;
    const format = {
      column: requestedFormat.column,
      type,
      decimal,
      unit,
      dateOrder,
    };
    const convertValues = (values: Float64Array[]) =>
      unit === undefined ? values : convertToUnit(values, rawColumn, unit);
    const invalidCells = new Map<string, number>();
    const unitSymbols = new Map<string, string>();
    const censoredValues = new Map<string, number>();
    if (type === 'number' && decimal !== ',' && !this.spec.missing && hasOnlyPlainNumbers(source)) {
      return {
        format,
        source,
        values: convertValues(source.blocks.map(({ numbers }) => numbers)),
        labels: [],
        invalidCells,
        unitSymbols,
        censoredValues,
      };
    }

    const categoryIndices = new Map<string, number>();
    const parseCell = createCellParser(format, categoryIndices, this.inference);
    const values = source.blocks.map(({ numbers }) => new Float64Array(numbers.length));
    let block = 0;
    let code = 0;
    forEachDictionaryEntry(source, (text, occurrenceCount, plainValue) => {
      const value = isMissing(text) ? NaN : parseCell(text, plainValue);
      if (Number.isNaN(value) && !this.missingRule.isMissingUnlessCategory(text))
        invalidCells.set(text, (invalidCells.get(text) ?? 0) + occurrenceCount);
      if (type === 'number' && value)
        unitSymbols.set(Number.isNaN(plainValue) ? getUnitSymbol(text) : '', text);
      if (type === 'number' && Number.isNaN(plainValue) && !Number.isNaN(value) && isCensoredValue(text))
        censoredValues.set(text, value);
      values[block][code++] = value;
      if (code < values[block].length) return;
      [block, code] = [block + 1, 0];
      const distinctCount = Math.max(categoryIndices.size, invalidCells.size);
      checkLimit(
        'distinctStrings',
        distinctCount,
        `${this.table.name}: ${quoteString(requestedFormat.column)} has at least ${pluralize(distinctCount, 'distinct text value')}`,
      );
    });
    return {
      format,
      source,
      values: convertValues(values),
      labels: [...categoryIndices.keys()],
      invalidCells,
      unitSymbols,
      censoredValues,
    };
  }

  /** Returns the decimal mark with which to write numbers that are consistent with this table. */
  resolveTableDecimalMark(): DecimalMark {
    const { decimalHint, dialect } = this.table;
    if (decimalHint === 'point') return '.';
    const defaultMark = decimalHint === 'probablyComma' ? ',' : '.';
    const fallbackMark = dialect?.delimiter === ',' ? '.' : (this.spec.decimal ?? defaultMark);
    if (fallbackMark === '.' && !this.hasDecimalCommas(this.table)) return '.';
    const [hasPointEvidence, hasCommaEvidence] = this.collectTableEvidence(DECIMAL_CONVENTION);
    return hasPointEvidence === hasCommaEvidence ? fallbackMark : hasCommaEvidence ? ',' : '.';
  }

  private resolveColumnDecimalMark(column: Column, previousChoice?: DecimalMark): DecimalMark | undefined {
    const { decimalHint } = this.table;
    if (!hasOnlyPlainNumbers(column))
      return this.resolveConvention(column, DECIMAL_CONVENTION, previousChoice);
    if (decimalHint === 'point') return undefined;
    // Parse 1.234 with a decimal point unless there is evidence of decimal commas.
    const mayUseCommas =
      decimalHint === 'probablyComma' ||
      (this.spec.decimal ?? previousChoice) === ',' ||
      this.hasDecimalCommas(this.table);
    return mayUseCommas ? this.resolveConvention(column, DECIMAL_CONVENTION, previousChoice) : undefined;
  }

  private readonly hasDecimalCommas = memoizeByIdentity<Table, boolean>(() =>
    this.getColumnsByType('number').some(
      (column) =>
        !hasOnlyPlainNumbers(column) && this.evidenceGetters.decimal(column).exclusiveCells[1] !== undefined,
    ),
  );

  /** Returns, for each choice, whether any column has a cell that only this choice can parse. */
  private readonly collectTableEvidence = memoizeByIdentity(
    ({ key }: Pick<LocaleConvention<string>, 'key'>) => {
      const columnEvidence = this.getColumnsByType(key === 'decimal' ? 'number' : 'date').map(
        this.evidenceGetters[key],
      );
      return [0, 1].map((index) =>
        columnEvidence.some(({ exclusiveCells }) => exclusiveCells[index] !== undefined),
      );
    },
  );

  private getColumnsByType(type: ColumnType): Column[] {
    return this.table.columns.filter((column) => this.getProfile(column).cellType === type);
  }

  /**
   * Resolves ambiguous cells by precedence: the document's setting, the cells of `column`, the other columns,
   * then `previousChoice`.
   */
  private resolveConvention<Choice extends string>(
    column: Column,
    convention: LocaleConvention<Choice>,
    previousChoice?: Choice,
  ): Choice | undefined {
    const { key, choices, description } = convention;
    const explicitChoice = this.spec[key] as Choice | undefined;
    const { exclusiveCells, ambiguousCell } = this.evidenceGetters[key](column);
    const createAmbiguityError = (cell: string, cause: string) => {
      const location = formatRowLocation(this.table, getCells(column).indexOf(cell));
      const hint = `Set "data.${key}" to ${choices.map(quoteString).join(' or ')}.`;
      return new InputError(
        'ambiguous-format',
        `${location}: ${quoteString(cell)} in the column ${quoteString(column.name)} ${cause}. ${hint}`,
      );
    };

    const columnChoices = choices.filter((_, index) => exclusiveCells[index] !== undefined);
    if (columnChoices.length === 1 && (explicitChoice === undefined || ambiguousCell === undefined))
      return columnChoices[0];
    if (explicitChoice !== undefined || ambiguousCell === undefined) return explicitChoice;
    if (columnChoices.length === 2)
      throw createAmbiguityError(
        ambiguousCell,
        `is ambiguous, and the column has both ${exclusiveCells.map((cell) => quoteString(cell ?? '')).join(' and ')}`,
      );

    const tableChoices = choices.filter((_, index) => this.collectTableEvidence(convention)[index]);
    if (tableChoices.length === 1) return tableChoices[0];
    const isPlainDecimal =
      key === 'decimal' &&
      !ambiguousCell.includes(',') &&
      tableChoices.length === 0 &&
      this.table.decimalHint !== 'probablyComma';
    if (previousChoice ?? isPlainDecimal) return previousChoice;
    // Locales that separate dates with dots put the day first.
    if (key === 'dateOrder' && /^\d+\./.test(ambiguousCell)) return choices[0];
    throw createAmbiguityError(ambiguousCell, `is ambiguous, and no other cell determines ${description}`);
  }
}

/**
 * Returns a function that parses one cell. If `decimal` or `dateOrder` is unset, it tries both choices. New
 * category labels are added to `categoryIndices`.
 */
export function createCellParser(
  { type, decimal, dateOrder }: ColumnFormat,
  categoryIndices = new Map<string, number>(),
  inference: InferenceVersion = LATEST_INFERENCE_VERSION,
): (text: string, plainValue?: number) => number {
  const parseWithFallback = <Choice extends string>(
    { choices, parse }: LocaleConvention<Choice>,
    text: string,
    choice?: Choice,
  ) => {
    const value = parse(text, choice ?? choices[0], inference);
    return Number.isNaN(value) && !choice ? parse(text, choices[1], inference) : value;
  };
  switch (type) {
    case 'number':
      return (text, plainValue = NaN) => {
        const value =
          Number.isNaN(plainValue) || decimal === ','
            ? parseWithFallback(DECIMAL_CONVENTION, text, decimal)
            : plainValue;
        if (!Number.isNaN(value)) return value;
        if (/^(?:true|false)$/i.test(text)) return parseBoolean(text);
        return inference > 1 ? parseInfinity(text) : NaN;
      };
    case 'date':
      return (text) => {
        const days = parseWithFallback(DATE_ORDER_CONVENTION, text, dateOrder);
        return Number.isNaN(days) ? convertSerialDate(parseWithFallback(DECIMAL_CONVENTION, text)) : days;
      };
    case 'boolean':
      return (text, plainValue) => (plainValue === 0 || plainValue === 1 ? plainValue : parseBoolean(text));
    case 'category':
    case 'text':
      return (text) => {
        const label = text.normalize();
        return categoryIndices.get(label) ?? categoryIndices.set(label, categoryIndices.size).size - 1;
      };
  }
}
