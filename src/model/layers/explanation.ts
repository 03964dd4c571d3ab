// How a layer computes its neurons for one row, in terms from which a trace prints formulas.

/** An element of one of a layer's parameters. A vector has only column 0. */
export interface ParameterElement {
  readonly name: string;
  readonly row: number;
  readonly column: number;
}

export type ElementReader = (element: ParameterElement) => number;

/** Prints TeX, either with symbols or with their values. */
export interface QuantityPrinter {
  readonly formatQuantity: (quantity: Quantity) => string;
  /** Prints the sum of `formatTerm` over all incoming values. */
  readonly formatInputSum: (formatTerm: (input: string) => string) => string;
}

/** A value that the layer uses, with its TeX letter and 0-based subscripts. */
export interface NamedQuantity {
  readonly letter: string;
  readonly indices?: readonly number[];
  readonly value: number;
  /** Defined if the trace shows how the value is computed. */
  readonly formatDefinition?: (printer: QuantityPrinter) => string;
}

export type Quantity = NamedQuantity | { readonly inputIndex: number };

/** `parameter` × `factor`. Either is 1 if it is undefined. */
export interface NeuronTerm {
  readonly parameter?: ParameterElement & { readonly letter: string };
  readonly factor?: Quantity;
}

export type LearnedTerm = NeuronTerm & Required<Pick<NeuronTerm, 'parameter'>>;

export interface NeuronExplanation {
  /** The intermediate values, in the order of their computation. */
  readonly intermediates?: readonly NamedQuantity[];
  /** The pre-activation is the sum of these and the bias. No two neurons share a parameter element. */
  readonly terms: readonly NeuronTerm[];
  /** The index of the term that a trace shows first. Default: 0. */
  readonly mainTermIndex?: number;
  /** Returns the derivative of the pre-activation with respect to an incoming value. */
  readonly getDerivative: (inputIndex: number) => number;
}

export type RowExplainer = (
  incoming: Float64Array,
  readElement: ElementReader,
) => (unit: number) => NeuronExplanation;

/** Explains a neuron that is the sum of the incoming values at `inputIndices`. */
export const explainInputSum = (...inputIndices: number[]): NeuronExplanation => ({
  terms: inputIndices.map((inputIndex) => ({ factor: { inputIndex } })),
  getDerivative: (inputIndex) => Number(inputIndices.includes(inputIndex)),
});
