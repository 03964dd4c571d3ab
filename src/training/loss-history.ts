const MAX_POINTS = 1000;

/** The loss at a subset of the epochs. `validation` is NaN without validation rows. */
export interface LossCurve {
  readonly epochs: Float64Array;
  readonly train: Float64Array;
  readonly validation: Float64Array;
}

/** The loss curve in fixed memory: at MAX_POINTS, every other point is dropped. */
export class LossHistory {
  private readonly train = new Float64Array(MAX_POINTS);
  private readonly validation = new Float64Array(MAX_POINTS);
  private pointCount = 0;
  private epochStride = 1;

  record(epoch: number, trainLoss: number, validationLoss: number): void {
    if (epoch !== 1 + this.pointCount * this.epochStride) return;
    if (this.pointCount === MAX_POINTS) {
      this.pointCount /= 2;
      this.epochStride *= 2;
      for (const series of [this.train, this.validation]) {
        for (let pointIndex = 0; pointIndex < this.pointCount; pointIndex++)
          series[pointIndex] = series[2 * pointIndex];
      }
    }
    this.train[this.pointCount] = trainLoss;
    this.validation[this.pointCount++] = validationLoss;
  }

  getCurve(): LossCurve {
    return {
      epochs: Float64Array.from(
        { length: this.pointCount },
        (_, pointIndex) => 1 + pointIndex * this.epochStride,
      ),
      train: this.train.slice(0, this.pointCount),
      validation: this.validation.slice(0, this.pointCount),
    };
  }
}
