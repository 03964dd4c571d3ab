import { packDecimalBytes, type CellBuffer } from './packed-decimal';

const NEWLINE = 0x0a;
const MINUS = 0x2d;

let sharedBuffer = Buffer.alloc(0);

/**
 * Iterates over unquoted lines and their cells without allocating strings for decimals. All instances use one
 * buffer, so only one may be in use at a time.
 */
export class LineCursor {
  /** One byte per character of `text`, so that both have the same offsets. */
  private readonly bytes: Buffer;
  /** −1 unless `delimiter` is a single ASCII character that cannot occur in a number. */
  private readonly delimiterByte: number;
  private start = 0;
  private end = -1;

  constructor(
    private readonly text: string,
    private readonly delimiter: string,
  ) {
    if (sharedBuffer.length <= text.length) sharedBuffer = Buffer.alloc(2 * text.length + 1);
    const isAscii = Buffer.byteLength(text) === text.length;
    sharedBuffer[sharedBuffer.write(isAscii ? text : text.replace(/[\x80-\uffff]/g, '\xff'), 'latin1')] =
      NEWLINE;
    this.bytes = sharedBuffer;
    this.delimiterByte = /^[^-.\d\x80-\uffff]$/.test(delimiter) ? delimiter.charCodeAt(0) : -1;
  }

  /** Returns false if there is no next line. */
  advanceLine(): boolean {
    this.start = this.end + 1;
    const end = this.text.indexOf('\n', this.start);
    this.end = end < 0 ? this.text.length : end;
    return this.start < this.text.length;
  }

  startsWithNumber(): boolean {
    const firstByte = this.bytes[this.start];
    return this.delimiterByte >= 0 && (firstByte === MINUS || (firstByte >= 0x30 && firstByte <= 0x39));
  }

  equals(text: string): boolean {
    return text.length === this.end - this.start && this.text.startsWith(text, this.start);
  }

  splitCells(): string[] {
    return this.text.slice(this.start, this.end).split(this.delimiter);
  }

  /** Writes the line's cells starting at `firstIndex`. Returns false unless it has exactly `columnCount`. */
  packCells({ packed, texts }: CellBuffer, firstIndex: number, columnCount: number): boolean {
    const { bytes, delimiterByte, end } = this;
    let { start } = this;
    let cellIndex = firstIndex;
    for (; cellIndex < firstIndex + columnCount && start <= end; cellIndex++) {
      let cellEnd = packDecimalBytes(bytes, start, packed, cellIndex);
      if (bytes[cellEnd] !== delimiterByte && cellEnd < end) packed[cellIndex] = NaN;
      if (Number.isNaN(packed[cellIndex])) {
        while (bytes[cellEnd] !== delimiterByte && cellEnd < end) cellEnd++;
        texts[cellIndex] = this.text.slice(start, cellEnd);
      }
      start = cellEnd + 1;
    }
    return cellIndex === firstIndex + columnCount && start > end;
  }
}
