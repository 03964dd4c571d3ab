// Loads a document's table, parses it, and splits it into training, validation and test rows.

import type { DataSpec } from '../document/schema';
import type { DiagnosticCollector } from '../util/diagnostics';
import { InputError } from '../util/errors';
import { assignColumnRoles, type ColumnRoles, type PreviousEncoding } from './column-roles';
import { createLabeledSubset, parseLabeledSubset } from './labeled-subset';
import { loadMainTable, loadTableFile, type LoadContext } from './load-table';
import type { ParsedColumn } from './parsing/parsed-column';
import { TableParser } from './parsing/table-parser';
import { excludeTrainingRows, type TrainingRowInfo } from './split/overlap';
import {
  computeSubsetFingerprint,
  detectNaturalDuplicates,
  disambiguateDuplicates,
} from './split/row-hashes';
import type { SplitName } from './split/split';
import {
  allowsAutomaticSplit,
  describeAutomaticSplit,
  detectSplit,
  getExplicitSplit,
  type SplitChoice,
} from './split/split-choice';
import { createSplitEvidence } from './split/split-evidence';
import { resolveSplitKeys, type SplitKeys } from './split/split-keys';
import {
  DEFAULT_TEST_FRACTION,
  MIN_ROWS_TO_SPLIT,
  splitMainTable,
  type SplitDefaults,
} from './split/split-policy';
import type { HashedSubset } from './subset';

export interface Dataset extends Readonly<Record<SplitName, HashedSubset>>, SplitKeys, TrainingRowInfo {
  /** The document's `data`, with an automatically chosen `group` or `time` filled in. */
  readonly spec: DataSpec;
  /** Undefined if rows are split at random. */
  readonly splitChoice?: SplitChoice;
  readonly parser: TableParser;
  readonly roles: ColumnRoles;
  readonly defaults: SplitDefaults;
}

/** Returns the labeled rows of the main table, with their hashes and split keys. */
function hashMainTable(
  parser: TableParser,
  roles: ColumnRoles,
  spec: DataSpec,
  defaults: SplitDefaults,
  diagnostics: DiagnosticCollector,
) {
  const labeled = createLabeledSubset(parser.table, roles.inputs, roles.targets, spec, diagnostics);
  const hasNaturalDuplicates = detectNaturalDuplicates(
    [...roles.inputs, ...roles.targets],
    labeled.rowHashes,
  );
  const keys = resolveSplitKeys(labeled, parser, roles, hasNaturalDuplicates, spec, defaults);
  return { roles, labeled, hasNaturalDuplicates, ...keys };
}

/** Assigns the column roles, and resolves the automatic split: that of the kept weights, else a detected one. */
function prepareMainTable(
  parser: TableParser,
  spec: DataSpec,
  previousEncoding: PreviousEncoding,
  defaults: SplitDefaults,
  diagnostics: DiagnosticCollector,
) {
  const isOpen = allowsAutomaticSplit(spec);
  const stored = defaults.automaticSplit;
  const keptSplit =
    isOpen && stored && spec[stored.by] !== false && parser.hasColumn(stored.column) ? stored : undefined;
  const roleSpec = keptSplit?.by === 'group' ? { ...spec, group: keptSplit.column } : spec;
  const roles = assignColumnRoles(parser, roleSpec, previousEncoding, diagnostics);
  const main = hashMainTable(parser, roles, spec, defaults, diagnostics);
  const hasWeights = previousEncoding !== undefined || stored !== undefined;
  if (!isOpen || hasWeights || main.sortedRows.length < MIN_ROWS_TO_SPLIT)
    return { ...main, automaticSplit: keptSplit };

  const automaticSplit = detectSplit(createSplitEvidence(parser, roles, main.sortedRows, spec), spec);
  // Like an explicit group, a subject is an input only if "inputs" names it.
  const subject = automaticSplit?.by === 'group' && !spec.inputs ? automaticSplit.column : undefined;
  const inputs = roles.inputs.filter(({ format }) => format.column !== subject);
  if (inputs.length === roles.inputs.length) return { ...main, automaticSplit };
  return { ...hashMainTable(parser, { ...roles, inputs }, spec, defaults, diagnostics), automaticSplit };
}

/** Rows of the main table are ordered by split key: a shuffle that is independent of the file's row order. */
export async function loadDataset(
  documentSpec: DataSpec,
  context: LoadContext,
  previousEncoding?: PreviousEncoding,
  defaults: SplitDefaults = { forceValidation: false, testFraction: DEFAULT_TEST_FRACTION },
): Promise<Dataset> {
  const { diagnostics } = context;
  const parser = new TableParser(await loadMainTable(documentSpec, context), documentSpec);
  if (parser.table.rowCount === 0) throw new InputError('empty-table', `${parser.table.name} has no rows.`);
  const { roles, labeled, hasNaturalDuplicates, sortedRows, automaticSplit, ...splitKeyInfo } =
    prepareMainTable(parser, documentSpec, previousEncoding, defaults, diagnostics);
  const spec = automaticSplit
    ? { ...documentSpec, [automaticSplit.by]: automaticSplit.column }
    : documentSpec;
  if (automaticSplit) diagnostics.add(describeAutomaticSplit(automaticSplit));
  const mainFingerprint = computeSubsetFingerprint(labeled);
  const { splitKeys } = splitKeyInfo;
  const splits = splitMainTable({ parser, roles, splitKeys }, sortedRows, spec, defaults, diagnostics);

  // Disambiguating duplicates split by split makes each split's hashes independent of the row order.
  const rowHashes = hasNaturalDuplicates
    ? disambiguateDuplicates(labeled.rowHashes, splits.train, splits.validation, splits.test)
    : labeled.rowHashes;
  const main = { ...labeled, rowHashes };
  const train = { ...main, rows: splits.train };
  if (hasNaturalDuplicates && splits.train.length < main.rows.length) {
    diagnostics.info(
      'duplicate-rows',
      'The columns have so few distinct values that duplicate rows occur by chance, so equal rows may be on both sides of the split.',
    );
  }

  async function loadHeldOutSubset(splitName: 'validation' | 'test'): Promise<HashedSubset> {
    const path = spec[splitName];
    if (typeof path !== 'string') return { ...main, rows: splits[splitName] };
    const fileParser = new TableParser(
      await loadTableFile(path, spec, spec.targets, context, ['data', splitName]),
      spec,
    );
    const getFormats = (columns: readonly ParsedColumn[]) =>
      columns.map(({ format, labels }) => ({ ...format, values: labels }));
    const subset = parseLabeledSubset(
      fileParser,
      { inputs: getFormats(roles.inputs), targets: getFormats(roles.targets) },
      spec,
      diagnostics,
    );
    return excludeTrainingRows(subset, { train, hasNaturalDuplicates, mainFingerprint }, diagnostics);
  }
  return {
    spec,
    splitChoice: automaticSplit ?? getExplicitSplit(spec),
    parser,
    roles,
    defaults,
    ...splitKeyInfo,
    hasNaturalDuplicates,
    mainFingerprint,
    train,
    validation: await loadHeldOutSubset('validation'),
    test: await loadHeldOutSubset('test'),
  };
}
