import type { Dataset } from '../data/dataset';
import type { EncodingOptions } from '../document/encoding-schema';
import type { Encoding, FittedState, LayerSpec, NetworkDocument } from '../document/schema';
import type { ProblemSize } from '../training/defaults';
import { DEFAULT_SEED } from '../training/settings';
import type { InputError } from '../util/errors';
import type { Architecture } from './architecture';
import type { Weights } from './weights';

/** A document's network, with the encoding of its inputs and outputs. `loadModel` creates it. */
export interface Model {
  readonly document: NetworkDocument;
  readonly specs: readonly LayerSpec[];
  readonly architecture: Architecture;
  readonly encoding: Encoding;
  /** The weights of each member of an ensemble, or of the single network. Before training, some or all are missing. */
  readonly members: readonly Weights[];
  /** `members[0]`. `replaceMembers` sets both. */
  readonly weights: Weights;
  /** The table and its split. This and the next three are present if the table was read. */
  readonly dataset?: Dataset;
  readonly encodingOptions?: EncodingOptions;
  readonly problemSize?: ProblemSize;
  /** Whether the weights are known never to have trained on the validation and test rows of `dataset`. */
  readonly heldOut?: boolean;
  /** Why an optional table could not be read. */
  readonly tableError?: InputError;
}

export type ModelWithDataset = Model &
  Required<Pick<Model, 'dataset' | 'encodingOptions' | 'problemSize' | 'heldOut'>>;

export const hasDataset = (model: Model): model is ModelWithDataset => model.dataset !== undefined;

export const getTrainingSeed = ({ training }: NetworkDocument): number => training?.seed ?? DEFAULT_SEED;

/** A training run has at least one epoch, so a `fitted` block with none belongs to an imported model. */
export const isImported = (fitted?: FittedState): boolean => fitted?.epochs === 0;

/** Whether `spec` stores any parameter but `bias`. */
export const hasStoredLayerWeights = ({ weights, parameters = {} }: LayerSpec): boolean =>
  weights !== undefined || Object.keys(parameters).length > 0;

export const hasStoredWeights = ({ layers = [] }: NetworkDocument): boolean =>
  layers.some(hasStoredLayerWeights);

/** Whether the document has weights and their encoding, so that it loads without its table. */
export const isFitted = (document: NetworkDocument): boolean =>
  document.fitted !== undefined && hasStoredWeights(document);
