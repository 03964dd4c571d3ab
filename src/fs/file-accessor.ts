export interface ByteSource {
  /** The path as the user wrote it, for messages. */
  readonly name: string;
  readonly size: number;
  /** Changes whenever the contents may have changed. */
  readonly version: string;
  /** For a directory, its Parquet files. The name of each starts with the name of the directory. */
  readonly parts?: readonly ByteSource[];
  readChunks(): AsyncIterable<Uint8Array>;
  read(start?: number, end?: number): Promise<Uint8Array<ArrayBuffer>>;
}

/** The core's only file access. Each shell resolves and restricts the paths that a document may use. */
export interface FileAccessor {
  /** The prefix of the document's weights file names. */
  readonly documentStem: string;
  open(path: string): Promise<ByteSource>;
  readWeights(name: string): Promise<Uint8Array | undefined>;
  writeWeights(name: string, bytes: Uint8Array): Promise<void>;
}
