// Temperature scaling, with an intercept for two classes.

/** A calibrated logit is `scale` times the original. The second of two classes also gains `intercept`. */
export interface Calibration {
  readonly scale: number;
  readonly intercept: number;
}

/** The precisions of Gaussian priors around scale 1 and intercept 0. They keep separable logits finite. */
const SCALE_PRECISION = 4;
const INTERCEPT_PRECISION = 0.25;
/** Uninformative logits could otherwise get a negative scale, which would reverse their ranking. */
const MIN_SCALE = 0.05;
const MAX_ITERATIONS = 50;
const STEP_TOLERANCE = 1e-4;

/** Returns the negative log posterior, with its gradient and Hessian. */
function evaluatePosterior(logits: Float64Array, labels: Float64Array, { scale, intercept }: Calibration) {
  const classCount = logits.length / labels.length;
  const posterior = {
    loss: (SCALE_PRECISION * (scale - 1) ** 2 + INTERCEPT_PRECISION * intercept ** 2) / 2,
    scaleGradient: SCALE_PRECISION * (scale - 1),
    interceptGradient: INTERCEPT_PRECISION * intercept,
    scaleCurvature: SCALE_PRECISION,
    interceptCurvature: INTERCEPT_PRECISION,
    mixedCurvature: 0,
  };
  const scores = new Float64Array(classCount);
  labels.forEach((label, row) => {
    // Logits are taken relative to that of the label, which leaves the probabilities unchanged.
    const getLogit = (classIndex: number) =>
      logits[row * classCount + classIndex] - logits[row * classCount + label];
    let maxScore = -Infinity;
    for (let classIndex = 0; classIndex < classCount; classIndex++) {
      scores[classIndex] = scale * getLogit(classIndex) + (classIndex === 1 ? intercept : 0);
      maxScore = Math.max(maxScore, scores[classIndex]);
    }
    let [expSum, logitSum, squareSum] = [0, 0, 0];
    for (let classIndex = 0; classIndex < classCount; classIndex++) {
      const exponential = Math.exp(scores[classIndex] - maxScore);
      expSum += exponential;
      logitSum += exponential * getLogit(classIndex);
      squareSum += exponential * getLogit(classIndex) ** 2;
    }
    const meanLogit = logitSum / expSum;
    const positiveProbability = Math.exp(scores[1] - maxScore) / expSum;
    posterior.loss += Math.log(expSum) + maxScore - scores[label];
    posterior.scaleGradient += meanLogit;
    posterior.interceptGradient += positiveProbability - Number(label === 1);
    posterior.scaleCurvature += squareSum / expSum - meanLogit ** 2;
    posterior.interceptCurvature += positiveProbability * (1 - positiveProbability);
    posterior.mixedCurvature += positiveProbability * (getLogit(1) - meanLogit);
  });
  return posterior;
}

/** Returns the Newton step from `scale`, limited so that the scale stays at least MIN_SCALE. */
function computeNewtonStep(
  posterior: ReturnType<typeof evaluatePosterior>,
  scale: number,
  fitsIntercept: boolean,
): Calibration {
  const { scaleGradient, interceptGradient, scaleCurvature, interceptCurvature, mixedCurvature } = posterior;
  const coupling = fitsIntercept ? mixedCurvature / interceptCurvature : 0;
  const scaleStep = Math.max(
    MIN_SCALE - scale,
    (coupling * interceptGradient - scaleGradient) / (scaleCurvature - coupling * mixedCurvature),
  );
  const interceptStep = -interceptGradient / interceptCurvature - coupling * scaleStep;
  return { scale: scaleStep, intercept: fitsIntercept ? interceptStep : 0 };
}

/**
 * Returns the calibration with the highest posterior probability, by Newton's method with backtracking.
 * @param outputs Row-major logits: one per class of a softmax, or one per row of a sigmoid.
 * @param labels The class index of each row.
 * @param allowsIntercept Whether to fit an intercept if there are two classes.
 */
export function fitCalibration(
  outputs: Float64Array,
  labels: Float64Array,
  allowsIntercept: boolean,
): Calibration {
  // A sigmoid is the softmax of 0 and its logit.
  const logits =
    outputs.length === labels.length
      ? new Float64Array(2 * labels.length).map((_, index) => (index % 2 === 1 ? outputs[index >> 1] : 0))
      : outputs;
  const fitsIntercept = allowsIntercept && logits.length === 2 * labels.length;
  let calibration: Calibration = { scale: 1, intercept: 0 };
  let posterior = evaluatePosterior(logits, labels, calibration);
  let stepFraction = 1;
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const step = computeNewtonStep(posterior, calibration.scale, fitsIntercept);
    if (Math.hypot(step.scale, step.intercept) < STEP_TOLERANCE) break;
    const candidate = {
      scale: calibration.scale + stepFraction * step.scale,
      intercept: calibration.intercept + stepFraction * step.intercept,
    };
    const candidatePosterior = evaluatePosterior(logits, labels, candidate);
    if (candidatePosterior.loss < posterior.loss)
      [calibration, posterior, stepFraction] = [candidate, candidatePosterior, 1];
    else stepFraction /= 2;
  }
  return calibration;
}
