// The interface of a layer type. The compiler, the graph, the schema and the formulas use nothing else.

import * as z from 'zod';
import type { ActivationName } from '../../ir/activations';
import { toOperand, type Graph, type Lookup } from '../../ir/graph';
import { createConstant, type Tensor } from '../../ir/tensor';
import type { ElementReader, RowExplainer } from './explanation';
import type { ByParameter, ParameterSpec } from './parameter-spec';

/** The layout of values in a 1D or 2D grid: row-major, with the channels innermost. */
export interface GridShape {
  readonly height: number;
  readonly width: number;
  readonly channels: number;
}

/** An input that holds 0 for the bucket of rare, unseen and missing values, and i + 1 for `labels[i]`. */
export interface IndexInput {
  readonly featureIndex: number;
  readonly column: string;
  readonly labels: readonly string[];
  /** The number of indices, including the bucket. */
  readonly count: number;
}

/** The kinds of the network's inputs. */
export interface InputTraits {
  /** The inputs that need an embedding layer. Default: none. */
  readonly indexInputs?: readonly IndexInput[];
  /** The feature indices of the inputs that are numbers with more than two values. Default: none. */
  readonly continuousInputs?: readonly number[];
}

export interface SourceLayer {
  readonly name: string;
  readonly units: number;
  readonly grid?: GridShape;
  /** Defined only for the input layer. */
  readonly indexInputs?: readonly IndexInput[];
  /** Defined if the layer passes the inputs through: for each unit that holds a continuous input, its feature index. */
  readonly continuousUnits?: ReadonlyMap<number, number>;
}

/** An element of a layer's `weight` parameter. */
export interface MatrixIndex {
  readonly row: number;
  readonly column: number;
}

/** A layer's kernels tiled as one image. Each pixel maps to a neuron and one of its incoming values. */
export interface KernelGrid {
  readonly rowCount: number;
  readonly columnCount: number;
  readonly getConnection: (
    row: number,
    column: number,
  ) => readonly [unit: number, incoming: number] | undefined;
}

export interface PoolingWindow {
  readonly reduction: 'max' | 'mean';
  readonly height: number;
  readonly width: number;
}

export interface CategoryValue {
  readonly label: string;
  readonly value: number;
}

/** Returns the values to use in place of the result of `lookup`. Training adds noise with it. */
export type EntryTransform = (graph: Graph, lookup: Lookup) => Tensor;

/** A layer type applied to one layer's settings and sources. */
export interface LayerImplementation {
  readonly units: number;
  readonly grid?: GridShape;
  readonly continuousUnits?: SourceLayer['continuousUnits'];
  readonly parameters: ByParameter<ParameterSpec>;
  /** Multiply-accumulate operations per row of the data. */
  readonly macCount: number;
  /** A short description for the layer's header in the graph. */
  readonly summary?: string;
  /** Appends the pre-activation. Each parameter's tensor is transposed, so that a row of it spans the neurons. */
  readonly lower: (
    graph: Graph,
    incoming: Tensor,
    parameters: ParameterTensors,
    transformEntries?: EntryTransform,
  ) => Tensor;
  /** Returns what connects a neuron to an incoming value: an element of `weight`, a constant factor, or nothing. */
  readonly getConnectionWeight: (unit: number, incoming: number) => MatrixIndex | number | undefined;
  /** Returns the row of the parameters that a neuron uses, or −1 for none. Default: `unit`. */
  readonly getWeightRow?: (unit: number) => number;
  /** Returns the labels by which the columns of `weight` are remapped after an edit. Default: `incoming`. */
  readonly getColumnLabels?: (incoming: readonly string[]) => string[];
  /** Returns the labels by which the rows of the parameters are remapped. Default: those of the neurons. */
  readonly getRowLabels?: (incoming: readonly string[]) => string[];
  /** Defined if each neuron derives from one incoming value. Returns the labels of the neurons. */
  readonly getOutputLabels?: (incoming: readonly string[]) => string[];
  readonly kernelGrid?: KernelGrid;
  /** Defined if neurons share their weights, so that the endpoints of a connection do not identify one. */
  readonly getWeightLabel?: (index: MatrixIndex) => string;
  readonly pooling?: PoolingWindow;
  /** Returns the value for each category, if the neuron is a learned value of a category. */
  readonly readCategoryValues?: (unit: number, readElement: ElementReader) => CategoryValue[] | undefined;
  /** If defined, a trace prints the layer's formulas with their numbers. */
  readonly explainRow?: RowExplainer;
  /** For plotting a neuron that is a learned function of one incoming value. */
  readonly sampleNeuronFunction?: (
    unit: number,
    readElement: ElementReader,
  ) => PiecewiseLinearFunction | undefined;
}

/** Every declared parameter is present, except `bias` in a layer whose document turns it off. */
export type ParameterTensors = Readonly<Record<string, Tensor>> & { readonly bias?: Tensor };

export interface LayerType<SettingsShape extends z.ZodRawShape = z.ZodRawShape> {
  readonly description: string;
  /** The schema of the settings that only this type has. */
  readonly settingsShape: SettingsShape;
  /** Whether the document sets `units`. Otherwise the settings and the sources determine it. */
  readonly hasConfigurableUnits: boolean;
  /** Default: relu, or for the output layer the activation that suits the targets. */
  readonly defaultActivation?: ActivationName;
  /** The editor's name for `bias`, if it is not an additive offset. */
  readonly biasLabel?: string;
  /** The parameter that holds one factor for each neuron, and the editor's name for it. */
  readonly gain?: { readonly parameter: string; readonly label: string };
  /** The pre-activation of neuron j from the incoming values x, in TeX. Not needed with `explainRow`, or for a weighted sum. */
  readonly formula?: string;
  /** Whether the pre-activation is exactly `weight` × incoming + `bias`. */
  readonly isAffine?: boolean;
  /** Whether it has one neuron for each incoming value. Default: `isElementwise`. */
  readonly preservesWidth?: boolean;
  /** Whether neuron j is the sum of neuron j of each source. */
  readonly sumsSources?: true;
  /** Whether neuron j is a weighted mean of neuron j of each source, except the last source if `gated` is set. */
  readonly mixesSources?: true;
  /** Whether, with the settings of `suggestSettings`, weights of 0 and 1 make it copy its incoming values. */
  readonly canCopyInputs?: true;
  /** Whether each row of `weight` is a point in the space of the incoming values. */
  readonly hasCenters?: boolean;
  /** Whether each neuron transforms one incoming value, and takes its label. Initially it is the identity. */
  readonly isElementwise?: boolean;
  /** Whether it passes incoming values through, and derives several neurons from some of them. */
  readonly expandsFeatures?: boolean;
  /** Whether it looks index features up. Any other layer would read an index as a number. */
  readonly readsIndices?: boolean;
  /** For an elementwise type: returns the function that one row of `weight` defines, for plotting. */
  readonly getPiecewiseLinearFunction?: (weights: readonly number[]) => PiecewiseLinearFunction;
  /**
   * Returns the settings with which the editor inserts the layer.
   * @param keepsWidth Whether the next layer requires one neuron for each incoming value.
   */
  suggestSettings?(
    settings: z.infer<z.ZodObject<SettingsShape>>,
    sources: readonly SourceLayer[],
    keepsWidth: boolean,
  ): z.infer<z.ZodObject<SettingsShape>>;
  /** The path of an error that it throws is relative to the layer. */
  buildLayer(
    settings: z.infer<z.ZodObject<SettingsShape>>,
    sources: readonly SourceLayer[],
    units: number,
  ): LayerImplementation;
}

/** A function by its values at evenly spaced knots from −`halfRange` to `halfRange`. */
export interface PiecewiseLinearFunction {
  readonly halfRange: number;
  readonly knotValues: readonly number[];
}

export const defineLayerType = <SettingsShape extends z.ZodRawShape>(
  layerType: LayerType<SettingsShape>,
): LayerType<SettingsShape> => layerType;

export const computeFanIn = (sources: readonly SourceLayer[]): number =>
  sources.reduce((sum, { units }) => sum + units, 0);

/** Returns one column of a `weight` parameter as a row vector. */
export function selectWeightColumn(graph: Graph, matrix: Tensor, column: number): Tensor {
  const oneHot = Array.from({ length: Number(matrix.rows) }, (_, index) => Number(index === column));
  return graph.matMul(toOperand(createConstant(oneHot)), toOperand(matrix));
}
