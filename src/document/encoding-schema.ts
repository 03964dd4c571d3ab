// How columns are encoded as network inputs, and how outputs are decoded as predictions.

import * as z from 'zod';
import { columnFormatShape, columnTypeSchema, inferenceVersionSchema } from './column-format-schema';
import { stringListSchema } from './value-schemas';

export const scaleSchema = z.enum(['auto', 'standard', 'minmax', 'none']);

const scalingShape = { center: z.number(), factor: z.number() };

const rowFractionSchema = z.number().min(0).max(1);
const missingnessShape = {
  /** The fraction of training rows without a value. */
  missingFraction: rowFractionSchema.optional(),
  /** Whether an additional feature indicates a missing value. */
  missingIndicator: z.literal(true).optional(),
};

const harmonicCountSchema = z.int().min(1).max(32);
const calendarSchema = z.strictObject({
  dayHarmonics: harmonicCountSchema.optional(),
  weekday: z.literal(true).optional(),
  yearHarmonics: harmonicCountSchema.optional(),
});

const numericInputSchema = z.strictObject({
  ...columnFormatShape,
  type: columnTypeSchema.exclude(['category', 'text']),
  ...scalingShape,
  clip: z.number().positive().optional(),
  missing: z.number(),
  min: z.number(),
  max: z.number(),
  /** Whether training had at most two distinct values. */
  isBinary: z.literal(true).optional(),
  /** Whether training had an infinite value. `min` and `max` are the finite extremes. */
  hasInfinity: z.literal(true).optional(),
  ...missingnessShape,
  /** The cycles of a date. If present, the date's trend is bounded by `min` and `max`. */
  calendar: calendarSchema.optional(),
});
const categoryInputSchema = z.strictObject({
  ...columnFormatShape,
  type: z.literal('category'),
  values: stringListSchema.min(1),
  ...scalingShape,
  /** Whether the column is one feature that holds an index, instead of one-hot. */
  isIndex: z.literal(true).optional(),
  /** The fraction of training rows whose value is too rare to be in `values`. */
  rareFraction: rowFractionSchema.optional(),
  ...missingnessShape,
});
const textInputSchema = z.strictObject({
  ...columnFormatShape,
  type: z.literal('text'),
  words: stringListSchema.min(1),
  ...scalingShape,
});
export const classTargetSchema = z.strictObject({
  ...columnFormatShape,
  type: columnTypeSchema,
  classes: stringListSchema.min(2),
  baseline: z.string(),
});
const numericTargetSchema = z.strictObject({
  ...columnFormatShape,
  type: columnTypeSchema.exclude(['category']),
  ...scalingShape,
  factor: z.number().refine((factor) => factor !== 0, 'Expected a number other than 0'),
  baseline: z.number(),
  /** A lower prediction is raised to this value. */
  lowerBound: z.number().optional(),
});

export const encodingSchema = z.strictObject({
  /** Absent for version 1. */
  inference: inferenceVersionSchema.optional(),
  scale: scaleSchema,
  inputs: z
    .array(z.discriminatedUnion('type', [numericInputSchema, categoryInputSchema, textInputSchema]))
    .min(1),
  targets: z.union([z.tuple([classTargetSchema]), z.array(numericTargetSchema).min(1)]),
});

/** The settings from which an encoding is fitted. Every fold of a study shares them. */
export const encodingOptionsSchema = z.strictObject({
  inference: inferenceVersionSchema,
  scale: scaleSchema,
  /** Whether a category with many values may be one feature, its index, for an embedding layer to look up. */
  allowsIndices: z.boolean(),
  /** Whether a target that is never negative in training gets `lowerBound` 0. */
  boundsTargets: z.boolean().optional(),
});

export type ScalingMethod = z.infer<typeof scaleSchema>;
export type NumericInput = z.infer<typeof numericInputSchema>;
export type CategoryInput = z.infer<typeof categoryInputSchema>;
export type TextInput = z.infer<typeof textInputSchema>;
export type CalendarFeatures = z.infer<typeof calendarSchema>;
export type InputEncoding = NumericInput | CategoryInput | TextInput;
export type ClassTarget = z.infer<typeof classTargetSchema>;
export type NumericTarget = z.infer<typeof numericTargetSchema>;
export type Encoding = z.infer<typeof encodingSchema>;
export type EncodingOptions = z.infer<typeof encodingOptionsSchema>;
