// The properties by which a file is recognized as a version of a known network.

import { readFileSync, statSync } from 'node:fs';
import type { NetworkDocument } from '../document/schema';
import { computeShortHash } from '../util/hash';

/** Matches `fitted.fingerprint.weights`, also in a text that is invalid, as during a merge conflict. */
const WEIGHTS_HASH_PATTERN = /"weights"\s*:\s*"([0-9a-f]{16})"/g;

export interface FileSignature {
  /** Unchanged by a rename or a write in place. It includes `birthTime`, because inodes are reused. */
  readonly fileId: string;
  readonly birthTime: number;
  readonly contentHash: string;
  /** Empty if the network is untrained. */
  readonly weightsHashes: readonly string[];
  /** `data.targets` as JSON. Undefined if the text is invalid. */
  readonly targets?: string;
}

function tryFormatTargets(text: string): string | undefined {
  try {
    return JSON.stringify((JSON.parse(text) as NetworkDocument).data.targets);
  } catch {
    return undefined;
  }
}

/**
 * Reads the file synchronously, so that a write that follows need not wait. The returned function computes the
 * signature. Returns undefined if the file cannot be read.
 */
export function captureFileSignature(path: string): (() => FileSignature) | undefined {
  try {
    const [{ ino, birthtimeMs }, bytes] = [statSync(path), readFileSync(path)];
    return () => {
      const text = new TextDecoder().decode(bytes);
      return {
        fileId: `${ino}-${birthtimeMs}`,
        birthTime: birthtimeMs,
        contentHash: computeShortHash(bytes),
        weightsHashes: Array.from(text.matchAll(WEIGHTS_HASH_PATTERN), ([, hash]) => hash),
        targets: tryFormatTargets(text),
      };
    };
  } catch {
    return undefined;
  }
}
