import { getFeatureNames, getOutputSpec } from '../data/encoding/encode';
import { getInputTraits } from '../data/encoding/input-traits';
import type { Encoding, LayerSpec } from '../document/schema';
import { resolveArchitecture, type Architecture } from './architecture';

/** Resolves `specs` for the inputs and outputs of `encoding`. */
export const resolveEncodedArchitecture = (specs: readonly LayerSpec[], encoding: Encoding): Architecture =>
  resolveArchitecture(
    specs,
    getFeatureNames(encoding).length,
    getOutputSpec(encoding),
    getInputTraits(encoding),
  );
