// Validates data read from Redis: studies and jobs in a queue worker, job results in the search process.

import * as z from 'zod';
import type { ColumnValues } from '../../data/parsing/parsed-column';
import { columnFormatShape } from '../../document/column-format-schema';
import { dataSchema } from '../../document/data-schema';
import { classTargetSchema, encodingOptionsSchema } from '../../document/encoding-schema';
import { documentSchema, layerSchema, MAX_FOLDS, MAX_MEMBERS } from '../../document/schema';
import { getParameterArrays } from '../../model/weights';
import type { DiagnosticCode } from '../../util/diagnostic-codes';
import { InputError } from '../../util/errors';
import { checkLimit, formatMegabytes } from '../../util/limits';
import {
  estimateEncodedBytes,
  SCORE_NAMES,
  type JobResult,
  type Study,
  type StudyTable,
  type TrialJob,
} from '../study';

function parseMessage<Value>(schema: z.ZodType<Value>, value: unknown, messageName: string): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [{ path, message }] = result.error.issues;
  throw new InputError(
    'invalid-queue-message',
    `The ${messageName} is invalid${path.length > 0 ? ` at ${path.join('.')}` : ''}: ${message}.`,
  );
}

/** Options for a refinement that runs only if the value's fields are valid. */
const createRefinementOptions = (error: string) => ({
  error,
  when: ({ issues }: z.core.ParsePayload) => issues.length === 0,
});

function areIndicesInRange(limit: number, indices: ArrayLike<number>): boolean {
  for (let index = 0; index < indices.length; index++)
    if (indices[index] < 0 || indices[index] >= limit) return false;
  return true;
}

const hasValuesForCodes = ({ source: { blocks }, values }: ColumnValues): boolean =>
  blocks.length === values.length &&
  blocks.every(({ codes }, blockIndex) => areIndicesInRange(values[blockIndex].length, codes));

const hasLabelsForValues = ({ format: { type }, values, labels }: ColumnValues): boolean =>
  type !== 'category' ||
  values.every((blockValues) =>
    blockValues.every((labelIndex) => Number.isNaN(labelIndex) || labelIndex in labels),
  );

function hasAlignedBlocks({ table, inputs, targets }: StudyTable): boolean {
  const [firstLengths, ...otherLengths] = [...inputs, ...targets].map(({ source }) =>
    source.blocks.map(({ codes }) => codes.length),
  );
  return (
    firstLengths.reduce((sum, rowCount) => sum + rowCount, 0) === table.rowCount &&
    otherLengths.every((lengths) => lengths.join() === firstLengths.join())
  );
}

const serializeColumnTypes = ({ inputs, targets }: StudyTable): string =>
  JSON.stringify([inputs, targets].map((columns) => columns.map(({ format: { type } }) => type)));

const hasRowsForFolds = ({ tables, folds }: Study): boolean =>
  folds.every((fold) =>
    Object.values(fold).every(
      ({ table, rows }) => table < tables.length && areIndicesInRange(tables[table].table.rowCount, rows),
    ),
  );

const hasKeysForRows = ({
  tables: [{ table }],
  splitRule: { groupKeys, strata = groupKeys },
}: Study): boolean =>
  [groupKeys, strata].every((keys) => keys.length === table.rowCount && !keys.includes(NaN));

const indexSchema = z.int().min(0);
const namesSchema = z.array(z.string());
const float64ArraySchema = z.instanceof(Float64Array);

const columnSchema = z
  .strictObject({
    format: z.strictObject({ ...columnFormatShape, type: classTargetSchema.shape.type }),
    source: z.strictObject({
      blocks: z.array(
        z.strictObject({ codes: z.union([z.instanceof(Uint8Array), z.instanceof(Uint16Array)]) }),
      ),
    }),
    values: z.array(float64ArraySchema),
    labels: namesSchema,
  })
  .refine(hasValuesForCodes, createRefinementOptions('A code has no value'))
  .refine(hasLabelsForValues, createRefinementOptions('A category has no label'));

const tableSchema = z
  .strictObject({
    table: z.strictObject({ name: z.string(), rowCount: indexSchema }),
    inputs: z.array(columnSchema).min(1),
    targets: z.array(columnSchema).min(1),
  })
  .refine(hasAlignedBlocks, createRefinementOptions('A column’s length differs from rowCount'));

const subsetSchema = z.strictObject({ table: indexSchema, rows: z.instanceof(Int32Array) });
const foldSchema = z.strictObject({
  train: subsetSchema.refine(({ rows }) => rows.length > 0, createRefinementOptions('The subset is empty')),
  validation: subsetSchema,
  test: subsetSchema,
});

const matrixSchema = z
  .strictObject({
    rowCount: indexSchema,
    columnCount: indexSchema,
    values: float64ArraySchema,
    pruningMask: z.instanceof(Uint8Array).optional(),
  })
  .refine(
    ({ rowCount, columnCount, values, pruningMask = values }) =>
      values.length === rowCount * columnCount && pruningMask.length === values.length,
    createRefinementOptions('The value count differs from rowCount × columnCount'),
  );

const studySchema: z.ZodType<Study> = z
  .strictObject({
    tables: z.array(tableSchema).min(1).max(2),
    folds: z.array(foldSchema).min(1).max(MAX_FOLDS),
    splitRule: z.strictObject({
      groupKeys: float64ArraySchema,
      strata: float64ArraySchema.optional(),
      isChronological: z.boolean(),
    }),
    memberCount: z.int().min(1).max(MAX_MEMBERS),
    encodingOptions: encodingOptionsSchema,
    classes: classTargetSchema.optional(),
    positiveClass: dataSchema.shape.positiveClass,
    inherited: z
      .strictObject({
        features: namesSchema,
        indexInputs: z.array(
          z.strictObject({
            featureIndex: z.int().min(0),
            column: z.string(),
            labels: z.array(z.string()),
            count: z.int().min(1),
          }),
        ),
        continuousInputs: z.array(z.int().min(0)),
        weights: z.array(z.record(z.string(), matrixSchema.optional())),
      })
      .optional(),
  })
  .refine(
    ({ tables }) => new Set(tables.map(serializeColumnTypes)).size === 1,
    createRefinementOptions('The tables have different columns'),
  )
  .refine(hasRowsForFolds, createRefinementOptions('A fold’s table or row index is out of range'))
  .refine(hasKeysForRows, createRefinementOptions('The split rule lacks a key for some row'));

export function parseStudy(value: unknown): Study {
  const study = parseMessage(studySchema, value, 'study');
  const bytes = estimateEncodedBytes(study);
  checkLimit('encodedBytes', bytes, `A fold would take ${formatMegabytes(bytes)} once encoded`);
  const layers = study.inherited?.weights ?? [];
  checkLimit('layers', layers.length, `The study has weights for ${layers.length} layers`);
  const weightCount = getParameterArrays(layers).reduce((sum, { length }) => sum + length, 0);
  checkLimit('parameters', weightCount, `The study has ${weightCount} weights`);
  return study;
}

const NO_WEIGHTS_MESSAGE = 'A job must not contain weights or the path of a weights file';

/**
 * A network that exceeds the size limits is a valid job. It fails with the same error as it would locally.
 */
const jobSchema: z.ZodType<TrialJob> = z.strictObject({
  config: z.strictObject({
    layers: z
      .array(
        layerSchema.extend({
          weights: z.never(NO_WEIGHTS_MESSAGE).optional(),
          members: z.never(NO_WEIGHTS_MESSAGE).optional(),
          parameters: z.never(NO_WEIGHTS_MESSAGE).optional(),
          bias: z.literal(false, NO_WEIGHTS_MESSAGE).optional(),
        }),
      )
      .min(1)
      .optional(),
    training: documentSchema.shape.training,
  }),
  fold: indexSchema,
  includePredictions: z.boolean().optional(),
});

export function parseJob(value: unknown): TrialJob {
  parseMessage(jobSchema, value, 'job');
  // Return the input: zod's copy would drop the weight of a class named __proto__.
  return value as TrialJob;
}

export const parseSearchId = (name: unknown): string => parseMessage(z.uuid(), name, 'job name');

/** Non-finite numbers are sent as strings, because JSON serializes them as null. */
const scoreSchema = z.union([z.number(), z.enum(['NaN', 'Infinity', '-Infinity']).transform(Number)]);
const scoresSchema = z.partialRecord(z.enum(SCORE_NAMES), scoreSchema);
const numberArraySchema = z.array(scoreSchema).transform((values) => Float64Array.from(values));
const jobResultSchema: z.ZodType<JobResult> = z.union([
  z.strictObject({
    error: scoreSchema.refine((error) => !(error < 0)),
    scores: scoresSchema,
    baseline: scoresSchema,
    predictions: z
      .strictObject({ labels: z.array(numberArraySchema), outputs: numberArraySchema })
      .optional(),
  }),
  z.strictObject({ code: z.custom<DiagnosticCode>((code) => typeof code === 'string'), failure: z.string() }),
]);

export const serializeJobResult = (value: JobResult): unknown =>
  JSON.parse(
    JSON.stringify(value, (_, child: unknown) =>
      child instanceof Float64Array
        ? [...child]
        : typeof child === 'number' && !Number.isFinite(child)
          ? String(child)
          : child,
    ),
  );

export const parseJobResult = (value: unknown): JobResult =>
  parseMessage(jobResultSchema, value, 'job result');
