import { addLayer } from './add';
import { convolutionLayer } from './convolution';
import { denseLayer } from './dense';
import { embeddingLayer } from './embedding';
import { layerNormLayer } from './layer-norm';
import type { LayerType } from './layer-type';
import { mixtureLayer } from './mixture';
import { numericEmbeddingLayer } from './numeric-embedding';
import { piecewiseLinearLayer } from './piecewise-linear';
import { poolingLayer } from './pooling';
import { quadraticLayer } from './quadratic';
import { radialBasisLayer } from './radial-basis';
import { scaleLayer } from './scale';

const layerTypesByName = {
  dense: denseLayer,
  layerNorm: layerNormLayer,
  add: addLayer,
  curve: piecewiseLinearLayer,
  convolution: convolutionLayer,
  pooling: poolingLayer,
  radial: radialBasisLayer,
  quadratic: quadraticLayer,
  mixture: mixtureLayer,
  embedding: embeddingLayer,
  numericEmbedding: numericEmbeddingLayer,
  scale: scaleLayer,
};

export type LayerTypeName = keyof typeof layerTypesByName;
export const layerTypes: Record<LayerTypeName, LayerType> = layerTypesByName;

/** The Zod shape of the type-specific settings of all layer types. */
export const layerSettingsShape = {
  ...layerNormLayer.settingsShape,
  ...convolutionLayer.settingsShape,
  ...poolingLayer.settingsShape,
  ...quadraticLayer.settingsShape,
  ...mixtureLayer.settingsShape,
  ...embeddingLayer.settingsShape,
  ...numericEmbeddingLayer.settingsShape,
};

export const DEFAULT_LAYER_KIND = 'dense';

/** Returns the type of a layer or of its spec. Other modules test the type's traits, never `kind`. */
export const getLayerType = ({ kind = DEFAULT_LAYER_KIND }: { readonly kind?: LayerTypeName }): LayerType =>
  layerTypes[kind];

export const isElementwiseLayer = (layer: { readonly kind?: LayerTypeName }): boolean =>
  getLayerType(layer).isElementwise ?? false;
export const readsIndices = (layer: { readonly kind?: LayerTypeName }): boolean =>
  getLayerType(layer).readsIndices ?? false;
export const expandsFeatures = (layer: { readonly kind?: LayerTypeName }): boolean =>
  getLayerType(layer).expandsFeatures ?? false;
/** Whether each neuron derives from one incoming value, so that the layer is no hidden layer in the usual sense. */
export const isFeatureTransform = (layer: { readonly kind?: LayerTypeName }): boolean =>
  isElementwiseLayer(layer) || expandsFeatures(layer);
/** Whether the layer has one neuron, and one row of its parameters, for each incoming value. */
export const preservesWidth = (layer: { readonly kind?: LayerTypeName }): boolean =>
  getLayerType(layer).preservesWidth ?? isElementwiseLayer(layer);
export const isAffineLayer = (layer: { readonly kind?: LayerTypeName }): boolean =>
  getLayerType(layer).isAffine ?? false;
export const hasConfigurableUnits = (layer: { readonly kind?: LayerTypeName }): boolean =>
  getLayerType(layer).hasConfigurableUnits;

/** Returns `kind` as a document states it, which is not at all for the default. */
export const toExplicitKind = (kind: LayerTypeName): LayerTypeName | undefined =>
  kind === DEFAULT_LAYER_KIND ? undefined : kind;
