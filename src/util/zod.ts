import * as z from 'zod';

export const defineOptional = <T extends z.ZodType>(type: T, description: string) =>
  type.optional().describe(description);

/** An integer schema for list items. It aborts at the first error, of which a list could have millions. */
export const createMinIntSchema = (min: number) => z.int({ abort: true }).min(min, { abort: true });
