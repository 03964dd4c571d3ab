// Reads Weka's ARFF format, with dense or sparse rows.

import { InputError } from '../../util/errors';
import { pluralize, quoteString } from '../../util/text';
import { TableBuilder } from '../table/table-builder';
import { deduplicateColumnNames } from './grid';
import type { TableReader } from './reader';
import { readLineChunks, splitLines } from './text';

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const ATTRIBUTE_PATTERN = new RegExp(String.raw`^@attribute\s+(${QUOTED}|[^\s{]+)\s*(.+)`, 'i');
/** Matches a value, with its index in a sparse row, and the separator after it. A comment ends the line. */
const VALUE_PATTERN = new RegExp(
  String.raw` *((?:\d+ +)?(?:${QUOTED})|[^,\t]*?) *(,\s*|\t\s*|(?<!\S)%.*|$)`,
  'gy',
);
const ESCAPES: Readonly<Record<string, string | undefined>> = { n: '\n', r: '\r', t: '\t' };

interface Attribute {
  readonly name: string;
  /** The value that a sparse row omits: the first nominal value, else 0. */
  readonly defaultValue: string;
}

function splitValues(text: string): string[] {
  const values: string[] = [];
  for (const [, value, separator] of text.matchAll(VALUE_PATTERN)) {
    values.push(value);
    if (separator === '' || separator.startsWith('%')) break;
  }
  return values;
}

function parseValue(value: string): string {
  if (value === '?') return '';
  if (!/^(['"]).*\1$/.test(value)) return value;
  return value.slice(1, -1).replace(/\\(.)/g, (_, character: string) => ESCAPES[character] ?? character);
}

function parseAttribute(line: string, location: string): Attribute {
  const [, name = '', type = ''] = ATTRIBUTE_PATTERN.exec(line) ?? [];
  if (name === '')
    throw new InputError(
      'malformed-table',
      `${location}: expected "@attribute NAME TYPE" or "@data", but found ${quoteString(line)}.`,
    );
  if (/^relational/i.test(type))
    throw new InputError('unsupported-format', `${location}: relational attributes are not supported.`);
  const nominalValues = /^\{(.*)\}/.exec(type)?.[1];
  return {
    name: parseValue(name),
    defaultValue: nominalValues ? parseValue(splitValues(nominalValues)[0]) : '0',
  };
}

function parseRow(line: string, attributes: readonly Attribute[], location: string): string[] {
  const sparseValues = /^\{(.*)\}$/.exec(line)?.[1].trim();
  if (sparseValues === undefined) {
    const values = splitValues(line);
    if (values.length === attributes.length) return values.map(parseValue);
    throw new InputError(
      'malformed-table',
      `${location}: ${pluralize(values.length, 'value')}, but the header declares ${pluralize(attributes.length, 'attribute')}.`,
    );
  }
  const cells = attributes.map(({ defaultValue }) => defaultValue);
  for (const entry of sparseValues === '' ? [] : splitValues(sparseValues)) {
    const match = /^(\d+) +(.+)/.exec(entry);
    if (!match || Number(match[1]) >= cells.length)
      throw new InputError(
        'malformed-table',
        `${location}: ${quoteString(entry)} is not an attribute index below ${cells.length} and a value.`,
      );
    cells[Number(match[1])] = parseValue(match[2]);
  }
  return cells;
}

export const readArff: TableReader = async (source, options) => {
  const attributes: Attribute[] = [];
  let builder: TableBuilder | undefined;
  let lineNumber = 0;
  for await (const chunk of readLineChunks(source, options)) {
    for (const line of splitLines(chunk).map((text) => text.trim())) {
      const location = `${source.name}, line ${++lineNumber}`;
      if (line === '' || line.startsWith('%')) continue;
      if (builder) builder.addRow(parseRow(line, attributes, location), lineNumber);
      else if (/^@data\b/i.test(line) && attributes.length > 0)
        builder = new TableBuilder(source.name, deduplicateColumnNames(attributes.map(({ name }) => name)));
      else if (!/^@relation\b/i.test(line)) attributes.push(parseAttribute(line, location));
    }
  }
  if (!builder) throw new InputError('empty-table', `${source.name} has no "@data" section.`);
  return builder.build({ locationUnit: 'line', decimalHint: 'point' });
};
