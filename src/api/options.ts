// The options that the library's functions share.

import * as z from 'zod';
import type { Row } from '../data/readers/rows';
import { InputError } from '../util/errors';
import type { Notice } from './notices';

export const MAX_THREAD_COUNT = 256;

export interface CommonOptions {
  /** Cancels the call, which then rejects with an `AbortError` and writes nothing. */
  readonly signal?: AbortSignal;
  /** Called with each warning and each automatic choice as it arises. The library prints nothing. */
  readonly onNotice?: (notice: Notice) => void;
  /** Called while a file is read, with the fraction read so far. */
  readonly onReadProgress?: (fileName: string, fraction: number) => void;
  /** The maximum number of threads, from 1 to 256. It does not affect the result. */
  readonly threads?: number;
}

export interface DocumentOptions extends CommonOptions {
  /** Stands in for `data.file`, and is parsed, split and scaled as that file would be. */
  readonly rows?: readonly Row[];
  /** The directory that the paths of a document object are relative to. Default: the working directory. */
  readonly directory?: string;
}

/** Throws for the first of `options` that does not match `shape`. Callers in JavaScript have no type checker. */
export function validateOptions(options: object, shape: z.ZodRawShape = {}): void {
  const commonShape = {
    threads: z.int().min(1).max(MAX_THREAD_COUNT),
    rows: z.custom(Array.isArray, 'Expected an array of objects'),
  };
  const issue = z
    .object({ ...commonShape, ...shape })
    .partial()
    .safeParse(options).error?.issues[0];
  if (issue)
    throw new InputError(
      'invalid-argument',
      `The option ${issue.path.join('.')} is invalid: ${issue.message}.`,
    );
}
