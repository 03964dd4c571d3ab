import { LATEST_INFERENCE_VERSION } from '../document/latest-inference';
import type { DataSpec, Encoding, InferenceVersion, NetworkDocument } from '../document/schema';
import type { Model } from './model';

export const getInferenceVersion = ({ inference = 1 }: Encoding): InferenceVersion => inference;

/**
 * Weights keep the version that they were trained with. Manual weights refer to version 1, unless
 * `data.inference` is set.
 */
export function resolveInferenceVersion(
  { data, fitted }: NetworkDocument,
  keepsWeights: boolean,
): InferenceVersion {
  if (keepsWeights && fitted) return getInferenceVersion(fitted);
  return data.inference ?? (keepsWeights ? 1 : LATEST_INFERENCE_VERSION);
}

/** Returns the `data` section with which to read a table for `model`. */
export const getModelDataSpec = ({ document, encoding }: Model): DataSpec => ({
  ...document.data,
  inference: getInferenceVersion(encoding),
});
