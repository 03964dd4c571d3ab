import { trainModel, type EpochEvent, type TrainOptions } from '../../api/train-model';
import { describeRun, formatScores } from '../../evaluation/format-report';
import type { TrainingReport } from '../../training/train';
import { formatNumber } from '../../util/format';
import {
  createInterruptSignal,
  printResult,
  showProgress,
  TERMINAL_LISTENERS,
  type OutputOptions,
} from '../io';

export type TrainCommandOptions = OutputOptions & Pick<TrainOptions, 'out' | 'fresh' | 'threads'>;

export function showEpoch({ epoch, epochs, trainLoss, validationLoss }: EpochEvent): void {
  const validationText = validationLoss === undefined ? '' : `, held-out ${formatNumber(validationLoss)}`;
  showProgress(`Epoch ${epoch} of ${epochs}: train ${formatNumber(trainLoss)}${validationText}`);
}

export const formatSavedReport = (report: Omit<TrainingReport, 'diagnostics'>, outputPath: string): string =>
  `${describeRun(report)} Saved ${outputPath}.\n\n${formatScores(report)}`;

export async function handleTrainCommand(file: string, options: TrainCommandOptions): Promise<void> {
  const { out = file } = options;
  const { report } = await trainModel(file, {
    ...options,
    ...TERMINAL_LISTENERS,
    out,
    onTimeSlice: showEpoch,
    createStopSignal: createInterruptSignal,
  });
  await printResult(options, report, () => formatSavedReport(report, out));
}
