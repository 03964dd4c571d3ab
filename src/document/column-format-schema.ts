// How a column's cells are parsed.

import * as z from 'zod';
import './value-schemas';

export const columnTypeSchema = z.enum(['number', 'category', 'boolean', 'date', 'text']);
export const decimalSchema = z.enum(['.', ',']);
export const dateOrderSchema = z.enum(['dmy', 'mdy']);

/**
 * The version of the rules that infer column types, missing values, features and the split. Weights depend on
 * these, so a version's rules never change once it is released.
 */
export const inferenceVersionSchema = z.literal([1, 2]);

const MAX_MISSING_CODES = 64;

export const columnFormatShape = {
  column: z.string(),
  decimal: decimalSchema.optional(),
  unit: z.string().optional(),
  symbol: z.string().optional(),
  dateOrder: dateOrderSchema.optional(),
  missingCodes: z.array(z.number()).max(MAX_MISSING_CODES).optional(),
};

export type ColumnType = z.infer<typeof columnTypeSchema>;
export type InferenceVersion = z.infer<typeof inferenceVersionSchema>;
