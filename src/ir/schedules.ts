interface LearningRateSchedule {
  readonly description: string;
  /** The learning-rate multiplier for the zero-based `epoch`. */
  readonly getFactor: (epoch: number, epochCount: number) => number;
}

const computeCosineDecay = (progress: number): number => (1 + Math.cos(Math.PI * progress)) / 2;

export const schedules = {
  constant: { description: 'A constant learning rate', getFactor: () => 1 },
  linear: {
    description: 'Linear decay toward 0',
    getFactor: (epoch, epochCount) => 1 - epoch / epochCount,
  },
  cosine: {
    description: 'Cosine decay toward 0',
    getFactor: (epoch, epochCount) => computeCosineDecay(epoch / epochCount),
  },
  exponential: {
    description: 'Exponential decay toward 1 % of the initial rate',
    getFactor: (epoch, epochCount) => 0.01 ** (epoch / epochCount),
  },
  step: {
    description: 'Divides the rate by 10 after each third of the epochs',
    getFactor: (epoch, epochCount) => 0.1 ** Math.floor(epoch / Math.ceil(epochCount / 3)),
  },
  warmupCosine: {
    description: 'Linear warmup over the first 10 % of the epochs, then cosine decay',
    getFactor: (epoch, epochCount) => {
      const warmupEpochCount = Math.floor(epochCount / 10);
      return epoch < warmupEpochCount
        ? (epoch + 1) / (warmupEpochCount + 1)
        : computeCosineDecay((epoch - warmupEpochCount) / (epochCount - warmupEpochCount));
    },
  },
} satisfies Record<string, LearningRateSchedule>;
