// Plain-data description of a network graph: its layers, links and quantized weights.

import type { Layer } from '../model/architecture';

/** A column of the table, and the range of the network's inputs that it is encoded as. */
export interface InputColumnView {
  readonly name: string;
  /** The name of its only feature if that says more, such as "sex=male". Otherwise `name`. */
  readonly label: string;
  readonly firstFeature: number;
  readonly featureCount: number;
}

export interface LayerView {
  readonly name: string;
  readonly units: number;
  /** It has too many neurons to draw individually. */
  readonly collapsed: boolean;
  /** Neuron labels. Only the input and output layers have them. */
  readonly labels?: readonly string[];
  /** Whether each neuron corresponds to one input feature, as in a `curve` layer. */
  readonly isFeaturewise?: boolean;
  /** The feature that each neuron derives from, if it has one and the layer is not featurewise. */
  readonly sourceLabels?: readonly string[];
  /** Defined for the input layer, unless it is drawn as one block. */
  readonly columns?: readonly InputColumnView[];
  /**
   * Defined if the layer is drawn with one node per column: the first neuron that derives from each input
   * feature, followed by `units`.
   */
  readonly featureOffsets?: readonly number[];
  readonly grid?: Layer['grid'];
  readonly pooling?: Layer['pooling'];
  /** Names of the source layers. Empty for the input layer. */
  readonly from: readonly string[];
  /** Undefined for the input layer. */
  readonly settings?: Pick<
    Layer,
    'kind' | 'summary' | 'activation' | 'frozen' | 'tiedTo' | 'dropout' | 'hasBias'
  > & {
    readonly hasConfigurableUnits: boolean;
    /** False for an embedding, whose lines have no weights. */
    readonly hasWeights: boolean;
    /** Whether it has weights or any other parameter, and can therefore be frozen. */
    readonly hasParameters: boolean;
    readonly supportsBias: boolean;
    readonly biasName: string;
    /** Settings specific to the layer type and to the `step` activation. */
    readonly fields: readonly SettingFieldView[];
    readonly tieCandidates: readonly string[];
  };
}

/**
 * The connections from layer index `from` to layer index `to`. For a large link, `rows` × `columns` is the
 * size of the sample that is drawn.
 */
export interface LinkView {
  readonly from: number;
  readonly to: number;
  readonly rows: number;
  readonly columns: number;
  /**
   * `band` represents many connections that have no weights. `columnwise` joins two layers that both have one node
   * per column.
   */
  readonly renderMode: 'lines' | 'heatMap' | 'band' | 'columnwise';
  /** For a heat map other than a kernel grid: the neurons of its `rows` and `columns`. */
  readonly sample?: { readonly targetUnits: readonly number[]; readonly sourceUnits: readonly number[] };
  /** Whether the heat map is drawn with its sources from top to bottom, each beside the node of its column. */
  readonly isTransposed?: boolean;
  /** For a kernel grid: a (target unit, source unit) pair per cell, or (−1, −1) for a gap. */
  readonly cellEndpoints?: readonly number[];
}

/** Values quantized to int8 for display: value ≈ `scale` × level / `MAX_LEVEL`. */
export interface QuantizedArray {
  readonly scale: number;
  readonly levels: Int8Array;
  /** The unquantized values, for short arrays only. */
  readonly values?: readonly number[];
}

export interface WeightFrame {
  /** Row-major weights per link. Links drawn as lines use a common scale; each heat map has its own. */
  readonly links: readonly QuantizedArray[];
  /** Biases per layer, on the scale of the lines. Empty if the layer's biases are not drawn. */
  readonly biases: readonly QuantizedArray[];
}

/** Per layer, its neurons in display order. Empty if that is the order of their indices. */
export type NeuronOrders = readonly (readonly number[])[];

/** What a layer has learned about one column. All coordinates are in [−1, 1]. */
export interface ColumnGlyph {
  /** Functions of a number, at evenly spaced points. */
  readonly curves: readonly (readonly number[])[];
  /** The first two learned values of each category. */
  readonly points: readonly (readonly [x: number, y: number])[];
  /** The root mean square of the column's factors. */
  readonly gain?: number;
}

export interface SettingFieldView {
  readonly path: readonly string[];
  /** `ignored` is a setting that the document sets and the algorithm does not use. */
  readonly tier: 'primary' | 'advanced' | 'ignored';
  readonly isRequired: boolean;
  readonly help: string;
  /** How the value is written as text. A `scalar` is a number, a boolean or a word. */
  readonly kind:
    | 'text'
    | 'delimiter'
    | 'number'
    | 'scalar'
    | 'names'
    | 'numbers'
    | 'numberOrNumbers'
    | 'pairs'
    | 'numbersByName';
  readonly choices?: readonly (string | number | boolean)[];
  /** One description per element of `choices`. */
  readonly choiceDescriptions?: readonly string[];
  /** `explicitValue` is set in the document; `effectiveValue` applies if the document omits the setting. */
  readonly explicitValue?: unknown;
  readonly effectiveValue?: unknown;
}
