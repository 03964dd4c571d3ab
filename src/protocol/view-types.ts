// View models of a document. The worker builds them and the webview renders them.

import type { ComparisonView } from '../diff/comparison-baseline';
import type { ColumnType, FittedState, SearchSpec } from '../document/schema';
import type {
  LayerView,
  LinkView,
  NeuronOrders,
  QuantizedArray,
  SettingFieldView,
  WeightFrame,
} from '../graph/types';
import type { Layer } from '../model/architecture';
import type { Status } from '../model/status';
import type { Diagnostic } from '../util/diagnostics';
import type { ScoreView } from '../worker/score-view';
import type { DatasetView, TableChangeView } from './table-views';

export type * from '../graph/types';
export type * from './table-views';

/** Values that a panel displays on the graph instead of the weights. */
export interface ActivationOverlay {
  /** The quantity that the connections display. A `signal` is weight × source activation. */
  readonly linkQuantity: 'weight' | 'signal' | 'derivative';
  /** Per layer, a value for each neuron, or for an evenly spaced sample of the neurons. */
  readonly neurons: readonly QuantizedArray[];
  /** The quantity in `neurons`. `values` has each layer's first values unquantized, if it has any yet. */
  readonly neuronQuantity: 'output' | 'delta';
  readonly values: readonly (readonly number[])[];
  /** The highlighted layer and links. The other links are dimmed. */
  readonly activeLayerIndex?: number;
  readonly activeLinkIndices?: readonly number[];
  readonly weightFrame?: WeightFrame;
}

/** An input column and its range in the training data. For a category, the range is of `labels` indices. */
export interface InputView {
  readonly column: string;
  readonly type: ColumnType;
  readonly min: number;
  readonly max: number;
  /** The values of a category or the words of a text: all `labelCount` of them, or the most frequent. */
  readonly labels?: readonly string[];
  readonly labelCount?: number;
  /** The table formats the value 0.4 as 40%. */
  readonly isPercent?: boolean;
}

export interface ActivationView {
  readonly name: Layer['activation'];
  readonly description: string;
  /** Values at evenly spaced points within ±`ACTIVATION_CURVE_HALF_RANGE`. */
  readonly curve: readonly number[];
}

export interface NetworkView {
  /** Incremented for each view of a document, to detect stale query results. 0 while the table is loading. */
  readonly revision: number;
  /** The document was edited during a run, so the run is training a different network. */
  readonly differsFromActiveRun?: boolean;
  readonly description?: string;
  readonly status: Status;
  /** What has changed since a stale network was trained, as clauses. */
  readonly changes: readonly string[];
  /** Whether the document asks for columns or scaling that only the next run will use. */
  readonly hasPendingEncoding: boolean;
  /** Whether training from the current weights would keep the scores held out. */
  readonly canContinueHeldOut: boolean;
  /** Per member. */
  readonly parameterCount: number;
  /** The members that have weights to display. 1 for a single network, and before the first run. */
  readonly memberCount: number;
  /** 0 unless the model is an ensemble whose members have never trained on their folds. */
  readonly outOfFoldRowCount: number;
  /** The input layer has index 0. */
  readonly layers: readonly LayerView[];
  readonly links: readonly LinkView[];
  /** The weights of the first member. */
  readonly weightFrame: WeightFrame;
  /** Those of the first member. Empty for random weights, in which an order would suggest a structure. */
  readonly neuronOrders: NeuronOrders;
  readonly fields: Record<'data' | 'training', readonly SettingFieldView[]>;
  /** The first input columns, out of `inputCount`. */
  readonly inputs: readonly InputView[];
  readonly inputCount: number;
  readonly targets: readonly string[];
  readonly classes?: readonly string[];
  readonly lastRun?: Pick<FittedState, 'scores' | 'heldOut' | 'epochs' | 'bestEpoch'> & {
    readonly score: ScoreView;
  };
  /** Present only while the weights are unchanged since training. */
  readonly weightsFingerprint?: string;
  /** Undefined if the data cannot be read, in which case the network is shown as it was trained. */
  readonly data?: DatasetView;
  readonly tableChange?: TableChangeView;
  /** Hashes of the data and of the layers and training settings, excluding weights. Requires the data. */
  readonly fingerprints?: Record<'data' | 'design', string>;
  /** The search budget that the document specifies. */
  readonly budget: Pick<SearchSpec, 'trials' | 'seconds'>;
  /** Why the training algorithm does not support these layers. */
  readonly algorithmError?: string;
  /** Why a run would fail at once. Also set for a manual network, which has no `algorithmError`. */
  readonly untrainableReason?: string;
  readonly comparison?: ComparisonView;
  readonly diagnostics: readonly Diagnostic[];
}
