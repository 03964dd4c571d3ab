// The types that the extension host and a document's worker thread share. The worker's request methods are
// typed by their handlers, in handlers/.

import type { SerializedError } from '../protocol/rpc';
import type { NetworkView } from '../protocol/view-types';
import type { SearchResult } from '../tuning/search';

export interface DocumentLocation {
  readonly documentPath: string;
  /** In Restricted Mode, the only directories that may be read. */
  readonly allowedRoots?: readonly string[];
  /** True if the document is not on the worker's file system, such as a local file in a remote window. */
  readonly isOnOtherFileSystem: boolean;
  /** The current path of each moved table, by a previous path that Undo can put back in the document. */
  readonly tableAliases?: ReadonlyMap<string, string>;
}

/** Sent with every request, since the document's path and workspace trust can change while a worker runs. */
export interface RequestContext {
  readonly location: DocumentLocation;
  /** Holds the state that must outlive a worker thread. The host deletes it. */
  readonly backupDirectory: string;
}

/** The notifications that a worker sends to the host. */
export interface WorkerEvents {
  onFileRead(path: string): void;
  /** A view of the network, sent while its table is still loading. */
  onPreview(view: NetworkView): void;
  onProgress(text: string): void;
  /** A run has started, or has changed its layers. */
  onRunStart(): void;
  /** A run has taken its last step, and is being scored. */
  onRunStop(): void;
  onSearchProgress(result: SearchResult): void;
  onFoldComplete(completedFoldCount: number): void;
  /** Sent once for each distinct error, however often the query is polled. */
  onQueryError(queryType: string, error: SerializedError): void;
}
