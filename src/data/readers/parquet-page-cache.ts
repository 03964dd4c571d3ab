// Caches the pages decompressed for validation, so that decoding does not decompress them again.

import type { CompressionCodec, Compressors } from 'hyparquet';

/** Pages beyond this budget are decompressed twice, which bounds memory for a large row group. */
const MAX_CACHE_BYTES = 2 ** 27;

type Decompressor = (compressed: Uint8Array, size: number) => Uint8Array;

/** Create once per row group. `validationCodecs` cache each page, and `readCodecs` consume it once. */
export function createCachingDecompressors(compressors: Compressors): {
  validationCodecs: Compressors;
  readCodecs: Compressors;
} {
  const validationCodecs: Compressors = {};
  const readCodecs: Compressors = {};
  let remainingBytes = MAX_CACHE_BYTES;
  for (const [codec, decompress] of Object.entries(compressors) as [CompressionCodec, Decompressor][]) {
    // hyparquet reads a separate copy of the file, so pages are matched by content.
    const pagesByLength = new Map<number, { compressed: Uint8Array; page: Uint8Array }[]>();
    const getCacheBucket = ({ length }: Uint8Array) => {
      const pages = pagesByLength.get(length) ?? [];
      pagesByLength.set(length, pages);
      return pages;
    };
    validationCodecs[codec] = (compressed, size) => {
      const page = decompress(compressed, size);
      remainingBytes -= compressed.length + page.length;
      if (remainingBytes >= 0) getCacheBucket(compressed).push({ compressed, page });
      return page;
    };
    readCodecs[codec] = (compressed, size) => {
      // An all-null column has an empty dictionary page, on which the library's LZ4 decoder fails.
      if (size === 0) return new Uint8Array();
      const bucket = getCacheBucket(compressed);
      const index = bucket.findIndex((entry) => Buffer.compare(entry.compressed, compressed) === 0);
      return index < 0 ? decompress(compressed, size) : bucket.splice(index, 1)[0].page;
    };
  }
  return { validationCodecs, readCodecs };
}
