// The description of its network that an ONNX export carries, from which an import restores the layers.

import * as z from 'zod';
import { encodingSchema } from './encoding-schema';
import { layerSchema } from './schema';
import { stringListSchema } from './value-schemas';

export const NETWORK_METADATA_KEY = 'network';

export const networkDescriptionSchema = z.strictObject({
  layers: z.array(layerSchema.omit({ weights: true, parameters: true, members: true })).min(1),
  /** For each member and layer, the name of the tensor that holds each parameter. */
  tensorNames: z.array(z.array(z.record(z.string(), z.string()))).min(1),
  /** For each layer, its pruning mask in base64, with one byte per weight, or null. */
  pruningMasks: z.array(z.base64().nullable()).optional(),
  encoding: encodingSchema,
  precision: z.enum(['f32', 'f64']),
  /** `data.missing`. */
  missing: stringListSchema.optional(),
});

export type NetworkDescription = z.infer<typeof networkDescriptionSchema>;
