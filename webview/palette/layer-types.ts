import type { LayerTypeName } from '../../src/protocol/domain';

interface PaletteEntry {
  /** At most 9 characters. */
  readonly label: string;
  readonly tooltip: string;
  /** An SVG path in a 16 × 16 box. */
  readonly glyph: string;
}

const createCircle = (x: number, y: number, radius: number): string =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;

/** In display order. */
export const PALETTE_ENTRIES: Record<LayerTypeName, PaletteEntry> = {
  dense: {
    label: 'dense',
    tooltip: 'Dense: each neuron takes a weighted sum of all incoming values',
    glyph: `${[3, 13].flatMap((x) => [3.5, 12.5].map((y) => createCircle(x, y, 1.7))).join('')}M4.7 3.5h6.6M4.7 12.5h6.6M4.3 4.7l7.4 6.6M4.3 11.3l7.4-6.6`,
  },
  convolution: {
    label: 'conv',
    tooltip: 'Convolution: slides filters with shared weights over an image or a sequence',
    glyph: 'M1.5 1.5h13v13h-13zM1.5 4.5h9M1.5 7.5h9M1.5 10.5h9v-9M4.5 1.5v9M7.5 1.5v9',
  },
  pooling: {
    label: 'pooling',
    tooltip: 'Pooling: reduces each window of an image or a sequence to its maximum or mean',
    glyph: 'M.5 3.5h8v8h-8zM4.5 3.5v8M.5 7.5h8M8.5 3.5l4 2.5M8.5 11.5l4-2.5M12.5 6h3v3h-3z',
  },
  layerNorm: {
    label: 'norm',
    tooltip: 'Layer normalization: standardizes the values of each row, then applies a learned gain and bias',
    glyph: 'M1 11.5c4.5 0 4.5-9 7-9s2.5 9 7 9M1 14.5h14M8 12v2.5',
  },
  add: {
    label: 'add',
    tooltip: 'Residual connection: adds the output of a new branch to its own input',
    glyph: `${createCircle(11, 10, 4)}M11 8v4M9 10h4M.5 10H7M2.5 10V2.5H11V6`,
  },
  scale: {
    label: 'scale',
    tooltip: 'Scale: multiplies each value by its own learned factor',
    glyph: `${createCircle(8, 8, 6)}M5.5 5.5l5 5M10.5 5.5l-5 5`,
  },
  embedding: {
    label: 'embed',
    tooltip: 'Embedding: replaces each category that has many values with a few learned numbers',
    glyph: 'M6.5 2.5h8v11h-8zM6.5 6.5h8M6.5 9.5h8M10.5 6.5v3M.5 8h4M3 6.5L4.5 8 3 9.5',
  },
  numericEmbedding: {
    label: 'numeric',
    tooltip: 'Numeric embedding: adds several learned piecewise-linear functions of each continuous value',
    glyph: 'M1 6.5l4.5-4 5 3.5L15 2M1 10l4.5 4 5-4 4.5 3',
  },
  curve: {
    label: 'curve',
    tooltip: 'Curve: transforms each value by its own learned piecewise-linear function',
    glyph: 'M1.5 1.5v13h13M4 12l3.5-1 2.5-6.5 4.5-1.5',
  },
  radial: {
    label: 'radial',
    tooltip: 'Radial basis: each neuron is a Gaussian of the distance to its learned center',
    glyph: [6.5, 3.5, 0.6].map((radius) => createCircle(8, 8, radius)).join(''),
  },
  quadratic: {
    label: 'quadratic',
    tooltip: 'Quadratic: each neuron is a polynomial of degree 2 in two incoming values',
    glyph: 'M2.5 2Q8 22 13.5 2M1 14.5h14',
  },
  mixture: {
    label: 'mixture',
    tooltip: 'Mixture of experts: two dense layers, averaged with the weights of a learned gate',
    glyph: `M1.5 2.5h4v4h-4zM1.5 9.5h4v4h-4zM5.5 4.5l5 2.5M5.5 11.5l5-2.5${createCircle(12.5, 8, 2.3)}`,
  },
};
