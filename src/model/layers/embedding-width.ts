// The `width` setting, which both embedding types have.

import * as z from 'zod';
import { defineOptional } from '../../util/zod';

const MAX_WIDTH = 256;
export const DEFAULT_WIDTHS = { embedding: 8, numericEmbedding: 3 };

export const embeddingWidthSchema = defineOptional(
  z.int().min(1).max(MAX_WIDTH),
  `For embedding and numericEmbedding: the number of learned values per column. Default: ${DEFAULT_WIDTHS.embedding} and ${DEFAULT_WIDTHS.numericEmbedding}`,
);
