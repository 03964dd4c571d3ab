// Detects a column that identifies subjects (patients, speakers, batches), as opposed to a feature that repeats.

import type { SplitReason } from '../../document/data-schema';
import { memoizeByIdentity } from '../../util/memoize';
import { collectDistinctValues, getColumnValues, type ParsedColumn } from '../parsing/parsed-column';
import { findSerialPrefix } from '../quality/group-columns';
import type { Column } from '../table/table';
import { createSimilarityMeasure, pairRowsByKey, type RowPairs } from './similarity';
import {
  createTargetSimilarity,
  MAX_SAMPLE_ROWS,
  normalizeColumnName,
  type SplitEvidence,
} from './split-evidence';

const MIN_GROUPS = 3;
/** With fewer groups, a name such as "subject" or "animal" may denote an ordinary category. */
const MIN_NAMED_GROUPS = 8;
const MIN_UNNAMED_GROUPS = 15;
/** The target similarity from which the rows of a group count as sharing a label. */
const SHARED_LABEL_SIMILARITY = { classification: 0.85, regression: 0.98 };
const MIN_GROUP_EFFECT = 0.25;
const STRONG_GROUP_EFFECT = 0.5;
const MAX_MEASURED_INPUTS = 30;

const ID_SUFFIX = '(?:id|uuid|guid|no|nr|nbr|num|number|code|key|name)';
const createNamePattern = (nouns: string) =>
  new RegExp(`^(?:${nouns})$|(?:^| )(?:${nouns}) ?${ID_SUFFIX}$|^id (?:${nouns})$`);
/** Individuals that are measured repeatedly. */
const SUBJECT_NAME_PATTERN = createNamePattern(
  'patient|subject|subj|participant|speaker|person|individual|respondent|volunteer|donor|writer|animal|mouse|rat|specimen',
);
/** Units whose rows are often, but not always, dependent. */
const UNIT_NAME_PATTERN = createNamePattern(
  'batch|lot|plate|wafer|session|run|trial|recording|experiment|user|customer|client|student|household|family',
);
/** Entities that recur in new rows, so that their identity is a legitimate input. */
export const FEATURE_NAME_PATTERN =
  /(?:^| )(?:store|shop|branch|zip|zipcode|postal|postcode|city|town|county|state|country|region|district|manager|mgr|dept|department|product|item|sku|brand|category|type)(?: |$)/;
export const ID_NAME_PATTERN = /(?:^| )(?:id|uuid|guid)$|^id /;

interface Candidate {
  /** Normalized by `normalizeColumnName`. */
  readonly name: string;
  readonly isInput: boolean;
  readonly isExcludedIdentifier: boolean;
  /** Whether the values are integers or one series of codes, or the name ends in "id". */
  readonly isCoded: boolean;
  readonly isCategory: boolean;
  readonly groupCount: number;
  /** Whether the rows of a group have the same target, and groups outnumber the classes. */
  readonly sharesLabel: boolean;
  /** The similarity of the target within a group, or 0 if it is not significant. */
  readonly groupEffect: number;
  /** Returns whether the other inputs are similar within a group, so that a model can recognize the group. */
  readonly isRecognizable: () => boolean;
}

/** In descending order of precedence. */
const SUBJECT_RULES: readonly { reason: SplitReason; matches: (candidate: Candidate) => boolean }[] = [
  {
    reason: 'subjectName',
    matches: ({ name, isCoded, groupCount, sharesLabel, groupEffect, isRecognizable }) =>
      SUBJECT_NAME_PATTERN.test(name) &&
      (ID_NAME_PATTERN.test(name) ||
        sharesLabel ||
        ((isCoded || groupCount >= MIN_NAMED_GROUPS) && (groupEffect > 0 || isRecognizable()))),
  },
  {
    reason: 'sharedLabel',
    matches: ({ name, groupCount, sharesLabel, isRecognizable }) =>
      sharesLabel &&
      !FEATURE_NAME_PATTERN.test(name) &&
      (UNIT_NAME_PATTERN.test(name) ||
        ((groupCount >= MIN_UNNAMED_GROUPS || ID_NAME_PATTERN.test(name)) && isRecognizable())),
  },
  {
    reason: 'groupEffect',
    matches: ({ name, isInput, isCoded, isCategory, groupCount, groupEffect, isRecognizable }) => {
      if (groupEffect < MIN_GROUP_EFFECT || groupCount < MIN_NAMED_GROUPS || FEATURE_NAME_PATTERN.test(name))
        return false;
      if (UNIT_NAME_PATTERN.test(name)) return true;
      if (groupCount < MIN_UNNAMED_GROUPS || !(isCategory || ID_NAME_PATTERN.test(name))) return false;
      return (!isInput || (isCoded && groupEffect > STRONG_GROUP_EFFECT)) && isRecognizable();
    },
  },
  {
    reason: 'repeatedIdentifier',
    matches: ({ name, isInput, isExcludedIdentifier, groupCount }) =>
      !FEATURE_NAME_PATTERN.test(name) &&
      (isExcludedIdentifier || (!isInput && groupCount >= MIN_NAMED_GROUPS && ID_NAME_PATTERN.test(name))),
  },
];

export interface DetectedSubject {
  readonly column: string;
  readonly reason: SplitReason;
}

const hasOnlyIntegers = ({ format, values }: ParsedColumn): boolean =>
  format.type === 'number' && values.every((block) => block.every((value) => !(value % 1)));

const hasCodeLabels = (labels: readonly string[]): boolean =>
  labels.every((label) => /^\d+$/.test(label)) || findSerialPrefix(labels) !== undefined;

const isGroupName = (name: string): boolean =>
  [SUBJECT_NAME_PATTERN, UNIT_NAME_PATTERN, ID_NAME_PATTERN].some((pattern) => pattern.test(name));

/** A numeric column can be told from a measurement only by its name or by being the first. */
function canIdentifyGroups({ parser, roles }: SplitEvidence, column: Column, index: number): boolean {
  if (isGroupName(normalizeColumnName(column.name))) return true;
  const exclusionReason = roles.excludedColumns.get(column.name);
  if (exclusionReason) return exclusionReason === 'identifier';
  const input = roles.inputs.find(({ format }) => format.column === column.name);
  return index === 0 || (input?.format.type ?? parser.inferType(column)) === 'category';
}

export function detectSubject(evidence: SplitEvidence): DetectedSubject | undefined {
  const { roles, columns, tryParse } = evidence;
  const rows = evidence.shuffledRows.subarray(0, MAX_SAMPLE_ROWS);
  const measureTarget = createTargetSimilarity(roles, rows);
  const getInputMeasure = memoizeByIdentity((input: ParsedColumn) =>
    createSimilarityMeasure(input, input.labels.length > 0, rows),
  );
  const classCount = roles.task === 'classification' ? collectDistinctValues(roles.targets[0]).size : 1;

  function isRecognizable(column: ParsedColumn, pairs: RowPairs): boolean {
    const similarities = roles.inputs
      .filter((input) => input !== column)
      .slice(0, MAX_MEASURED_INPUTS)
      .map((input) => getInputMeasure(input)(pairs));
    return similarities.reduce((sum, value) => sum + value, 0) >= Math.min(1, similarities.length / 2);
  }

  /** Returns whether close values have similar targets, as those of a quantity do and those of an ID do not. */
  function isQuantity(keys: Float64Array): boolean {
    const rowByKey = new Map(Array.from(rows, (row) => [keys[row], row]));
    const sorted = Int32Array.from(rowByKey.values()).sort((a, b) => keys[a] - keys[b]);
    return measureTarget(pairRowsByKey(sorted)) > STRONG_GROUP_EFFECT;
  }

  const matches = columns.flatMap((source, index) => {
    const column = canIdentifyGroups(evidence, source, index) ? tryParse(source) : undefined;
    if (!column || (roles.inputs.length === 1 && roles.inputs[0] === column)) return [];
    const isCategory = column.format.type === 'category';
    if (!isCategory && !hasOnlyIntegers(column)) return [];
    const keys = getColumnValues(column);
    const pairs = pairRowsByKey(rows, keys);
    const [groupCount, pairCount] = [pairs.keyCount, pairs.first.length];
    if (groupCount < MIN_GROUPS || pairCount === 0 || groupCount + pairCount < rows.length / 2) return [];

    const name = normalizeColumnName(source.name);
    const groupEffect = measureTarget(pairs);
    const candidate: Candidate = {
      name,
      isInput: roles.inputs.includes(column),
      isExcludedIdentifier: roles.excludedColumns.get(source.name) === 'identifier',
      isCoded: !isCategory || ID_NAME_PATTERN.test(name) || hasCodeLabels(column.labels),
      isCategory,
      groupCount,
      sharesLabel:
        groupEffect >= SHARED_LABEL_SIMILARITY[roles.task] &&
        groupCount >= 2 * classCount &&
        (isCategory || isGroupName(name) || !isQuantity(keys)),
      groupEffect,
      isRecognizable: () => isRecognizable(column, pairs),
    };
    const ruleIndex = SUBJECT_RULES.findIndex((rule) => rule.matches(candidate));
    // Of nested columns, such as patient and visit, the outer one has more pairs.
    const leakage = pairCount * Math.max(groupEffect, 0.01);
    return ruleIndex < 0 ? [] : { column: source.name, ruleIndex, leakage };
  });
  const best = matches.sort((a, b) => a.ruleIndex - b.ruleIndex || b.leakage - a.leakage).at(0);
  return best && { column: best.column, reason: SUBJECT_RULES[best.ruleIndex].reason };
}
