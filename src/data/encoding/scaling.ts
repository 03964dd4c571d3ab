// The transform of a raw value: imputation, centering, scaling and soft clipping.
// The ONNX importer matches these operations in this order, also in files from earlier versions.

import { abs, add, clamp, div, ifLess, mul, sqrt, square, sub, type Expr } from '../../ir/expression';

/** The largest `|center * factor|` at which a column has enough precision in float32. */
const MAX_FLOAT32_CENTER_OFFSET = 32;
/** The square of this value is still finite in float32. */
export const MAX_SCALED_VALUE = 1e18;

export interface ScalingParameters {
  /** The imputed value. */
  readonly missing: number;
  readonly center: number;
  readonly factor: number;
  /** If set, the scaled value is smoothly limited to ±`clip`. */
  readonly clip?: number;
}

/** Supplies the parameters of the transform, for one column or a row of them. Exports use the `name`s. */
export interface ScalingBuilder {
  readonly createParameter: (name: string, getValue: (scaling: ScalingParameters) => number) => Expr;
  readonly addStep: (name: string, value: Expr) => Expr;
}

export const hasLargeCenter = ({ center, factor }: ScalingParameters): boolean =>
  Math.abs(center * factor) > MAX_FLOAT32_CENTER_OFFSET;

/** A raw value is missing if it is not finite. */
export const ifMissing = (raw: Expr, whenMissing: Expr, whenPresent: Expr): Expr =>
  ifLess(abs(raw), Infinity, whenPresent, whenMissing);

/** @param roundsCenter Subtracts a center that float32 holds exactly, and adds the error back after scaling. */
export function buildScaling(
  raw: Expr,
  { createParameter, addStep }: ScalingBuilder,
  { roundsCenter = false } = {},
): Expr {
  const getOrigin = ({ center }: ScalingParameters) => (roundsCenter ? Math.fround(center) : center);
  const origin = createParameter('centres', getOrigin);
  const imputed = createParameter('fill', (scaling) => scaling.missing - getOrigin(scaling));
  const centered = addStep('centred', ifMissing(raw, imputed, origin === 0 ? raw : sub(raw, origin)));
  const factor = createParameter('factors', (scaling) => scaling.factor);
  const offset = roundsCenter
    ? createParameter('offsets', (scaling) => (getOrigin(scaling) - scaling.center) * scaling.factor)
    : 0;
  return addStep('scaled', add(mul(centered, factor), offset));
}

/** @param usesReciprocal Multiplies by 1 / `clip` instead of dividing by it, which differs only in rounding. */
export function buildSoftClip(
  scaled: Expr,
  { createParameter, addStep }: ScalingBuilder,
  { usesReciprocal = false } = {},
): Expr {
  const bounded = addStep('bounded', clamp(scaled, -MAX_SCALED_VALUE, MAX_SCALED_VALUE));
  const ratio = usesReciprocal
    ? mul(
        bounded,
        createParameter('softness', ({ clip = Infinity }) => 1 / clip),
      )
    : div(
        bounded,
        createParameter('clips', ({ clip = Infinity }) => clip),
      );
  return addStep('clipped', div(bounded, sqrt(add(1, square(ratio)))));
}
