// Transcendental functions, which WebAssembly lacks, each accurate to a few ULPs.

import { HASH_LAST_SHIFT, HASH_ROUNDS } from '../../util/random';
import type { WasmLocal } from './assembler';
import type { SimdEmitter, VectorOperand } from './simd';

/** Keyed by element size. exp clamps to ±`maxExpArgument`, so that products of its results stay normal. */
const SERIES_PARAMETERS = {
  4: {
    maxExpArgument: 69,
    expTermCount: 6,
    logTermCount: 5,
    sinTermCount: 6,
    piHigh: 3.140625,
    flushThreshold: 1e-24,
  },
  8: {
    maxExpArgument: 690,
    expTermCount: 12,
    logTermCount: 11,
    sinTermCount: 11,
    piHigh: Math.fround(Math.PI),
    flushThreshold: 1e-280,
  },
};
const LN2_HIGH = 0.693359375;

const factorial = (n: number): number => (n < 2 ? 1 : n * factorial(n - 1));
const getSeriesParameters = (simd: SimdEmitter) => SERIES_PARAMETERS[simd.format.elementBytes];

/** Adding this constant to a float leaves the nearest integer in the low mantissa bits. */
const getRoundingConstant = (simd: SimdEmitter): number => 1.5 * 2 ** simd.format.mantissaBits;

function emitPolynomial(
  simd: SimdEmitter,
  x: VectorOperand,
  termCount: number,
  getCoefficient: (power: number) => number,
): VectorOperand {
  let sum: VectorOperand = getCoefficient(termCount - 1);
  for (let power = termCount - 2; power >= 0; power--) sum = simd.multiplyAdd(sum, x, getCoefficient(power));
  return sum;
}

/** x = n ln 2 + r with |r| ≤ ½ ln 2, so eˣ = `scale` (1 + `remainderExpm1`). eʳ − 1 is a Taylor series. */
function emitReducedExp(
  simd: SimdEmitter,
  x: VectorOperand,
): { scale: WasmLocal; remainderExpm1: WasmLocal } {
  const { maxExpArgument, expTermCount } = getSeriesParameters(simd);
  const clamped = simd.emitOp('min', simd.emitOp('max', x, -maxExpArgument), maxExpArgument);
  const offset = getRoundingConstant(simd) + simd.format.exponentBias;
  const biased = simd.multiplyAdd(clamped, Math.LOG2E, offset);
  const n = simd.emitOp('sub', biased, offset);
  const r = simd.multiplyAdd(n, LN2_HIGH - Math.LN2, simd.multiplyAdd(n, -LN2_HIGH, clamped));
  const series = emitPolynomial(simd, r, expTermCount, (power) => 1 / factorial(power + 1));
  return {
    scale: simd.emitShift('shiftLeft', biased, simd.format.mantissaBits),
    remainderExpm1: simd.emitOp('mul', r, series),
  };
}

function emitExp(simd: SimdEmitter, x: VectorOperand): WasmLocal {
  const { scale, remainderExpm1 } = emitReducedExp(simd, x);
  return simd.emitOp(
    'andNot',
    simd.multiplyAdd(scale, remainderExpm1, scale),
    simd.emitOp('less', x, -getSeriesParameters(simd).maxExpArgument),
  );
}

function emitExpm1(simd: SimdEmitter, x: VectorOperand): WasmLocal {
  const { scale, remainderExpm1 } = emitReducedExp(simd, x);
  return simd.multiplyAdd(scale, remainderExpm1, simd.emitOp('sub', scale, 1));
}

/** (e²ˣ − 1) / (e²ˣ + 1), computed with expm1 to avoid cancellation for small `x`. */
function emitTanh(simd: SimdEmitter, x: VectorOperand): WasmLocal {
  const expm1Of2x = emitExpm1(simd, simd.emitOp('add', x, x));
  return simd.emitOp('div', expm1Of2x, simd.emitOp('add', expm1Of2x, 2));
}

/** x = 2ⁿ m with 1 / √2 ≤ m < √2, and ln m = 2 artanh((m − 1) / (m + 1)). Requires `x` > 0. */
function emitLog(simd: SimdEmitter, x: VectorOperand): WasmLocal {
  const { mantissaBits, exponentBias } = simd.format;
  const exponent = simd.emitShift('shiftRight', simd.emitOp('mul', x, Math.SQRT2), mantissaBits);
  const powerOfTwo = simd.emitShift('shiftLeft', exponent, mantissaBits);
  const m = simd.emitOp('subtractBits', x, simd.emitOp('subtractBits', powerOfTwo, 1));
  const n = simd.emitOp(
    'sub',
    simd.emitOp('or', exponent, 2 ** mantissaBits),
    2 ** mantissaBits + exponentBias,
  );
  const ratio = simd.emitOp('div', simd.emitOp('sub', m, 1), simd.emitOp('add', m, 1));
  const squared = simd.emitOp('mul', ratio, ratio);
  const series = emitPolynomial(
    simd,
    squared,
    getSeriesParameters(simd).logTermCount,
    (power) => 2 / (2 * power + 1),
  );
  const nanOrZero = simd.emitOp('sub', x, x);
  return simd.multiplyAdd(ratio, series, simd.multiplyAdd(n, Math.LN2, nanOrZero));
}

/** ln(1 + x), plus a first-order correction for the rounding error of 1 + x. */
function emitLog1p(simd: SimdEmitter, x: VectorOperand): WasmLocal {
  const sum = simd.emitOp('add', x, 1);
  const roundingError = simd.emitOp('sub', x, simd.emitOp('sub', sum, 1));
  return simd.emitOp('add', emitLog(simd, sum), simd.emitOp('div', roundingError, sum));
}

/**
 * sin(x + `phase` π): the argument is n π + r with |r| ≤ ½ π. sin r is a Taylor series, and n gives the sign.
 */
function emitSinusoid(simd: SimdEmitter, x: VectorOperand, phase: number): WasmLocal {
  const { sinTermCount, piHigh } = getSeriesParameters(simd);
  const rounded = simd.emitOp('add', simd.multiplyAdd(x, 1 / Math.PI, phase), getRoundingConstant(simd));
  const piMultiple = simd.emitOp('sub', simd.emitOp('sub', rounded, getRoundingConstant(simd)), phase);
  const r = simd.multiplyAdd(piMultiple, piHigh - Math.PI, simd.multiplyAdd(piMultiple, -piHigh, x));
  const squared = simd.emitOp('mul', r, r);
  const series = emitPolynomial(
    simd,
    squared,
    sinTermCount,
    (power) => (-1) ** power / factorial(2 * power + 1),
  );
  return simd.emitOp(
    'xor',
    simd.emitOp('mul', r, series),
    simd.emitShift('shiftLeft', rounded, 8 * simd.format.elementBytes - 1),
  );
}

/** Adding and subtracting `flushThreshold` rounds much smaller magnitudes to zero. */
function emitFlushToZero(simd: SimdEmitter, x: VectorOperand): WasmLocal {
  const { flushThreshold } = getSeriesParameters(simd);
  return simd.emitOp('sub', simd.emitOp('add', x, flushThreshold), flushThreshold);
}

/** A number in [0, 1) for each 32-bit counter, from the top 24 bits of its hash. */
export function emitUniformHash(simd: SimdEmitter, counters: WasmLocal): WasmLocal {
  const emitXorShift = (bits: WasmLocal, shift: number) =>
    simd.emitOp('xor', bits, simd.emitShift('int32ShiftRight', bits, shift));
  let bits = counters;
  for (const { shift, multiplier } of HASH_ROUNDS) {
    bits = simd.emitOp(
      'int32Mul',
      emitXorShift(bits, shift),
      simd.getConstant(new Int32Array(4).fill(multiplier)),
    );
  }
  const highBits = simd.emitShift('int32ShiftRight', emitXorShift(bits, HASH_LAST_SHIFT), 8);
  return simd.emitOp('mul', simd.emitOp('int32ToFloat', highBits), 2 ** -24);
}

export const approximations = {
  exp: emitExp,
  expm1: emitExpm1,
  tanh: emitTanh,
  log: emitLog,
  log1p: emitLog1p,
  flush: emitFlushToZero,
  sin: (simd: SimdEmitter, x: VectorOperand): WasmLocal => emitSinusoid(simd, x, 0),
  cos: (simd: SimdEmitter, x: VectorOperand): WasmLocal => emitSinusoid(simd, x, 0.5),
};
