// Schemas of values that several sections of a document have.

import * as z from 'zod';

// A schema reads this when it is created, and every schema module imports this one.
z.config({ jitless: true });

export const stringListSchema = z.array(z.string());
export const fractionSchema = z.number().min(0).lt(1);
export const nonNegativeSchema = z.number().min(0);
