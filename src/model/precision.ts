import type { NetworkDocument } from '../document/schema';
import { resolvePrecision } from '../training/resolve-settings';
import type { TrainingSettings } from '../training/settings';

/** Returns the precision of the document's weights: that of the last run, else that of the next. */
export const getDocumentPrecision = ({ training, fitted }: NetworkDocument): TrainingSettings['precision'] =>
  resolvePrecision({ ...training, ...fitted?.training });
