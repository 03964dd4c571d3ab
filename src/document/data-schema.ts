// The `data` section of a document.

import * as z from 'zod';
import { defineOptional } from '../util/zod';
import {
  columnTypeSchema,
  dateOrderSchema,
  decimalSchema,
  inferenceVersionSchema,
} from './column-format-schema';
import { scaleSchema } from './encoding-schema';
import { fractionSchema, nonNegativeSchema, stringListSchema } from './value-schemas';

const heldOutSchema = z.union(
  [fractionSchema, z.string()],
  'Expected a fraction from 0 to below 1, or the path of a file',
);

const splitColumnSchema = z.union([z.string(), z.literal(false)], 'Expected a column name, or false');

const generatorSchema = z.strictObject({
  name: z.enum(['xor', 'circles', 'moons', 'spirals', 'blobs', 'curve']).describe('The dataset to generate'),
  rows: defineOptional(z.int().min(2).max(1e7), 'The number of rows. Default: 400'),
  noise: defineOptional(nonNegativeSchema, 'The standard deviation of the noise. Default: 0.05'),
  seed: defineOptional(z.int(), 'The random seed of the generator. Default: 1'),
  inputs: defineOptional(z.int().min(1).max(10_000), 'For blobs: the number of features. Default: 2'),
  classes: defineOptional(z.int().min(2).max(1000), 'For blobs: the number of classes. Default: 3'),
});

export const dataSchema = z.strictObject({
  file: defineOptional(
    z.string().min(1),
    'A CSV, TSV, ARFF, JSON, JSON Lines, xlsx or Parquet file, or a directory of Parquet files, relative to this document. It may be gzipped',
  ),
  columns: defineOptional(stringListSchema, 'The column names of an inline table'),
  rows: defineOptional(
    z.array(
      z.array(
        z.union(
          [z.number(), z.string(), z.boolean(), z.null()],
          'Expected a number, text, true, false or null',
        ),
      ),
    ),
    'The rows of an inline table, which is by default neither split nor scaled',
  ),
  generate: defineOptional(
    generatorSchema,
    'A generated table for teaching: x1, x2 and class, or x and y for a curve',
  ),
  targets: stringListSchema.min(1).describe('The columns to predict'),
  inputs: defineOptional(
    stringListSchema.min(1),
    'The columns to predict from. Default: all other usable columns',
  ),
  ignore: defineOptional(stringListSchema, 'Columns to exclude'),
  task: defineOptional(z.enum(['classification', 'regression']), 'Default: inferred from the target'),
  positiveClass: defineOptional(
    z.union([z.string(), z.number(), z.boolean()], 'Expected a class label'),
    'Of two classes, the one that precision, recall and F1 refer to. Default: the evident one (1, true, yes), else the rarer',
  ),
  nonNegative: defineOptional(
    z.boolean(),
    'Whether a target with no negative value in training is never predicted negative. Default: true for the default network',
  ),
  types: defineOptional(
    z.record(z.string(), columnTypeSchema),
    'Column types by name, which override the inferred ones',
  ),
  validation: defineOptional(
    heldOutSchema,
    'The fraction of rows used to select the best epoch, or a file of such rows. 0 for none',
  ),
  test: defineOptional(
    heldOutSchema,
    'The fraction of rows held out for the final score, or a file of such rows. 0 for none',
  ),
  group: defineOptional(
    splitColumnSchema,
    'A column of group identifiers. The rows of a group stay in the same split. Default: detected; false for none',
  ),
  time: defineOptional(
    splitColumnSchema,
    'A column that orders the split: the latest rows are held out. Default: detected; false for none',
  ),
  scale: defineOptional(
    scaleSchema,
    'How numbers are scaled. Default: auto; standard with time or leastSquares; none for inline rows and manual weights',
  ),
  seed: defineOptional(z.int(), 'The random seed of the split. Default: 1'),
  inference: defineOptional(
    inferenceVersionSchema,
    'The version of the rules that infer column types, features and the split. Default: that of the stored weights, else the latest',
  ),
  sheet: defineOptional(z.string(), 'The sheet of an xlsx file'),
  header: defineOptional(
    z.union([z.boolean(), z.int().min(1)], 'Expected true, false or a line number'),
    'Whether the table has a header, or the line that it is on. Default: detected',
  ),
  delimiter: defineOptional(z.string().min(1), 'The cell delimiter. Default: detected'),
  encoding: defineOptional(z.string(), 'The text encoding, such as windows-1250. Default: detected'),
  decimal: defineOptional(decimalSchema, 'The decimal mark. Default: detected'),
  dateOrder: defineOptional(
    dateOrderSchema,
    'Whether 01/02/2024 has the day or the month first. Default: detected',
  ),
  missing: defineOptional(
    stringListSchema,
    'The cells that count as missing, besides empty ones. Default: NA, N/A, NaN, null, ? and the like',
  ),
});

const automaticSplitSchema = z.strictObject({
  by: z.enum(['group', 'time']),
  column: z.string(),
  reason: z.enum(['subjectName', 'sharedLabel', 'groupEffect', 'repeatedIdentifier', 'series', 'panel']),
});

/** The keys of `fitted` that record the split. */
export const fittedSplitShape = {
  defaultTest: defineOptional(
    fractionSchema,
    'The test fraction that applies to these weights if "data.test" is absent',
  ),
  defaultSplit: defineOptional(
    automaticSplitSchema,
    'The detected column that splits the rows for these weights if "data.group" and "data.time" are absent',
  ),
};

export type DataSpec = z.infer<typeof dataSchema>;
export type AutomaticSplit = z.infer<typeof automaticSplitSchema>;
export type SplitReason = AutomaticSplit['reason'];
export type GeneratorSpec = z.infer<typeof generatorSchema>;
