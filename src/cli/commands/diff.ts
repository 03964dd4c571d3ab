import { diffModels, loadModelForDiff } from '../../diff/diff-models';
import { buildDiffSections } from '../../diff/format-diff';
import type { Model } from '../../model/model';
import { DiagnosticCollector } from '../../util/diagnostics';
import { createCliContext, printResult, runWithDocument, type OutputOptions } from '../io';

/** Discards diagnostics about the table, which are irrelevant to the diff. */
const loadModelVersion = (file: string, otherFile: string): Promise<Model> =>
  runWithDocument(file, (document, context) =>
    loadModelForDiff(
      document,
      { ...context, diagnostics: new DiagnosticCollector() },
      createCliContext(otherFile).fileAccessor,
    ),
  );

export async function handleDiffCommand(
  beforeFile: string,
  afterFile: string,
  options: OutputOptions,
): Promise<void> {
  const difference = diffModels(
    await loadModelVersion(beforeFile, afterFile),
    await loadModelVersion(afterFile, beforeFile),
  );
  await printResult(options, difference, () =>
    difference.identical
      ? 'The two networks are the same.\n'
      : buildDiffSections(difference)
          .map(({ title, lines }) => `${title}\n${lines.map((line) => `  ${line}\n`).join('')}`)
          .join(''),
  );
}
