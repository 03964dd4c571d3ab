// Applies a training result to a document that may have changed since the run began.

import type { LoadContext } from '../data/load-table';
import { parseDocument } from '../document/parse';
import type { NetworkDocument } from '../document/schema';
import { matchesSectionHashes, type SectionHashes } from '../document/section-hashes';
import { serializeDocument } from '../document/serialize';
import { haveSameParameterShapes } from '../model/architecture';
import { resolveEncodedArchitecture } from '../model/encoded-architecture';
import { loadWeights } from '../model/load-weights';
import { storeWeights } from '../model/weight-storage';
import { resolvePrecision } from './resolve-settings';

/** The document sections that a run replaces. */
export type TrainedSections = Pick<NetworkDocument, 'layers' | 'fitted'>;

/** Replaces each of `sections`. Returns undefined if the document does not match `expectedHashes`. */
export function replaceTrainedSections(
  text: string,
  sections: TrainedSections,
  expectedHashes: SectionHashes = {},
): string | undefined {
  const document = parseDocument(text);
  return matchesSectionHashes(document, expectedHashes)
    ? serializeDocument(text, { ...document, ...sections })
    : undefined;
}

/** Returns the document's layers with the weights of `result`, or undefined if their shapes differ. */
export async function transferRunWeights(
  { layers }: NetworkDocument,
  result: Required<TrainedSections>,
  { fileAccessor }: LoadContext,
): Promise<TrainedSections | undefined> {
  const { fitted } = result;
  if (!layers) return result;
  const [currentArchitecture, trainedArchitecture] = [layers, result.layers].map((specs) =>
    resolveEncodedArchitecture(specs, fitted),
  );
  if (
    currentArchitecture.layers.length !== trainedArchitecture.layers.length ||
    currentArchitecture.layers.some(
      (layer, index) => !haveSameParameterShapes(layer, trainedArchitecture.layers[index]),
    )
  )
    return undefined;
  return {
    fitted,
    layers: await storeWeights(
      layers,
      currentArchitecture,
      await loadWeights(result.layers, fileAccessor),
      resolvePrecision(fitted.training),
      fileAccessor,
    ),
  };
}
