// Rewrites the valid SpreadsheetML that read-excel-file rejects or misreads, and extracts what it omits.

import { posix } from 'node:path';
import type { InferenceVersion } from '../../document/schema';
import { MS_PER_DAY } from '../parsing/dates';

export type WorkbookParts = Record<string, Uint8Array>;

/** Zero-based. */
interface CellAddress {
  readonly row: number;
  readonly column: number;
}
export type CellRange = readonly [first: CellAddress, last: CellAddress];

export interface SheetProperties {
  readonly isHidden: boolean;
  readonly hasDurations: boolean;
  readonly mergedRanges: readonly CellRange[];
  /** The addresses of the formulas that have no stored result. */
  readonly uncalculatedCells: readonly string[];
}

/** Converts the stored value of a numeric cell to a number of seconds or to its displayed text. */
type CellConverter = (value: number) => number | string | undefined;

const WORKBOOK_PATH = 'xl/workbook.xml';
const UNIX_EPOCH_SERIALS = { 1900: 25_569, 1904: 24_107 };
const BUILT_IN_TIME_FORMATS = {
  18: 'h:mm',
  19: 'h:mm:ss',
  20: 'h:mm',
  21: 'h:mm:ss',
  45: 'mm:ss',
  46: '[h]:mm:ss',
  47: 'mm:ss.0',
};
const CELL_PATTERN = /<((?:\w+:)?)c((?:\s[^<>]*)?)(?<!\/)>((?:(?!<(?:\w+:)?c[\s>]).)*?)<\/\1c>/gs;
const VALUE_PATTERN = /<(?:\w+:)?v(?:\s[^<>]*)?>([^<]+)</;
const FORMULA_PATTERN = /<(?:\w+:)?f[\s/>]/;

const createTagPattern = (name: string): RegExp => new RegExp(`<(?:\\w+:)?${name}(?=[\\s/>])[^<>]*>`, 'g');
const findTags = (xml: string, name: string): string[] => xml.match(createTagPattern(name)) ?? [];
const getAttribute = (tag: string, name: string): string | undefined =>
  new RegExp(`[\\s:]${name}=(["'])(.*?)\\1`).exec(tag)?.[2];
const isFlagSet = (xml: string, name: string): boolean => /^(?:1|true)$/.test(getAttribute(xml, name) ?? '');

function parseAddress(address: string): CellAddress {
  let column = 0;
  for (const letter of address.replace(/[^A-Z]/g, '')) column = 26 * column + letter.charCodeAt(0) - 64;
  return { row: Number(address.replace(/\D/g, '')) - 1, column: column - 1 };
}

const formatColumn = (column: number): string =>
  (column < 26 ? '' : formatColumn(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));

/** A row or cell without an address follows the previous one. */
function addAddresses(xml: string): string {
  if (!/<(?:\w+:)?(?:row|c)(?=[\s/>])(?![^<>]*?\sr=)/.test(xml)) return xml;
  let [rowNumber, column] = [0, -1];
  return xml.replace(createTagPattern('(?:row|c)'), (tag) => {
    const address = getAttribute(tag, 'r');
    const isRow = /^<(?:\w+:)?row/.test(tag);
    if (isRow) [rowNumber, column] = [address ? Number(address) : rowNumber + 1, -1];
    else column = address ? parseAddress(address).column : column + 1;
    return address ? tag : tag.replace(/^<[\w:]+/, `$& r="${isRow ? '' : formatColumn(column)}${rowNumber}"`);
  });
}

/** Returns undefined for a number format that the library handles. */
function createConverter(formatCode: string, unixEpochSerial: number): CellConverter | undefined {
  const code = formatCode.toLowerCase().replace(/&quot;.*?&quot;|\\.|\[(?![hms]+\])[^\]]*\]|am\/pm|;.*/g, '');
  const toMilliseconds = (days: number) => Math.round(days * MS_PER_DAY);
  if (/^00+$/.test(code))
    return (value) =>
      Number.isSafeInteger(value) && value >= 0 ? String(value).padStart(code.length, '0') : undefined;
  if (/\[[hms]+\]/.test(code)) return (value) => toMilliseconds(value) / 1000;
  if (/^[hms:.0 ]+$/.test(code) && /[hms]:|s\.0/.test(code))
    return (value) => (value < 1 ? toMilliseconds(value) / 1000 : undefined);
  if (!/s[.,]0/.test(code)) return undefined;
  return (value) => new Date(toMilliseconds(value - unixEpochSerial)).toISOString().replace(/T(.*)Z/, ' $1');
}

/** Returns the converter of each cell style. */
function createConverters(stylesXml: string, unixEpochSerial: number): (CellConverter | undefined)[] {
  const formatCodes = new Map<string | undefined, string | undefined>([
    ...Object.entries(BUILT_IN_TIME_FORMATS),
    ...findTags(stylesXml, 'numFmt').map(
      (tag) => [getAttribute(tag, 'numFmtId'), getAttribute(tag, 'formatCode')] as const,
    ),
  ]);
  return findTags(stylesXml.split(/<\/?(?:\w+:)?cellXfs/).at(1) ?? '', 'xf').map((tag) =>
    createConverter(formatCodes.get(getAttribute(tag, 'numFmtId')) ?? '', unixEpochSerial),
  );
}

/** An ISO cell without a time zone is UTC, where the library would use the local zone. */
function convertIsoCell(text: string): number | string {
  const time = /^T?(\d\d):(\d\d):(\d\d(?:\.\d+)?)Z?$/.exec(text);
  if (time) return 3600 * Number(time[1]) + 60 * Number(time[2]) + Number(time[3]);
  return text.replace(/T00:00:00(?:\.0+)?Z?$/, '').replace('T', ' ');
}

function convertCells(
  xml: string,
  converters: readonly (CellConverter | undefined)[],
): { xml: string; hasDurations: boolean } {
  let hasDurations = false;
  if (!converters.some(Boolean) && !/\st=["']d["']/.test(xml)) return { xml, hasDurations };
  const convertedXml = xml.replace(CELL_PATTERN, (cell, prefix: string, attributes: string, body: string) => {
    const text = VALUE_PATTERN.exec(body)?.[1];
    const type = /\st=["'](\w+)/.exec(attributes)?.[1] ?? 'n';
    if (text === undefined || (type !== 'n' && type !== 'd')) return cell;
    const style = Number(/\ss=["'](\d+)/.exec(attributes)?.[1] ?? 0);
    const value = type === 'd' ? convertIsoCell(text) : converters.at(style)?.(Number(text));
    if (value === undefined) return cell;
    hasDurations ||= typeof value === 'number';
    return `<${prefix}c r="${getAttribute(attributes, 'r')}" t="${typeof value === 'number' ? 'n' : 'str'}"><${prefix}v>${value}</${prefix}v></${prefix}c>`;
  });
  return { xml: convertedXml, hasDurations };
}

/** A library that does not calculate stores no result, or stores 0 for every formula and sets `isStale`. */
function findUncalculatedCells(xml: string, isStale: boolean): string[] {
  if (!FORMULA_PATTERN.test(xml)) return [];
  const formulas = [...xml.matchAll(CELL_PATTERN)]
    .filter(([, , , body]) => FORMULA_PATTERN.test(body))
    .map(([, , attributes, body]) => ({ attributes, value: VALUE_PATTERN.exec(body)?.[1] }));
  const hasPlaceholders = isStale && formulas.every(({ value = '0' }) => value === '0');
  return formulas
    .filter(
      ({ attributes, value }) =>
        hasPlaceholders || (value === undefined && getAttribute(attributes, 't') !== 'str'),
    )
    .map(({ attributes }) => getAttribute(attributes, 'r') ?? '');
}

function removeCells(xml: string, addresses: ReadonlySet<string | undefined>): string {
  if (addresses.size === 0) return xml;
  return xml.replace(CELL_PATTERN, (cell, _, attributes: string) =>
    addresses.has(getAttribute(attributes, 'r')) ? '' : cell,
  );
}

/**
 * Rewrites `parts` in place, and returns the properties of the remaining sheets in order. Under inference
 * version 1, no cell changes its value.
 */
export function normalizeWorkbook(parts: WorkbookParts, inference?: InferenceVersion): SheetProperties[] {
  // Latin-1 maps bytes to characters one to one, so text in any encoding survives the rewrite.
  const readPart = (path: string) =>
    Object.hasOwn(parts, path) ? Buffer.from(parts[path]).toString('latin1') : '';
  const workbookXml = readPart(WORKBOOK_PATH);
  const relationships = findTags(readPart('xl/_rels/workbook.xml.rels'), 'Relationship');
  const is1904 = isFlagSet(workbookXml, 'date1904');
  const converters = createConverters(readPart('xl/styles.xml'), UNIX_EPOCH_SERIALS[is1904 ? 1904 : 1900]);
  const sheets: SheetProperties[] = [];

  function normalizeSheet(tag: string): string {
    const relationship =
      relationships.find((other) => getAttribute(other, 'Id') === getAttribute(tag, 'id')) ?? '';
    // Chart sheets, dialog sheets and macro sheets have no table.
    if (!getAttribute(relationship, 'Type')?.endsWith('/worksheet'))
      return tag.replace(/\sname=(["']).*?\1/, '');
    const path = posix.resolve('/xl', getAttribute(relationship, 'Target') ?? '').slice(1);
    const storedXml = readPart(path);
    const originalXml = addAddresses(storedXml);
    const uncalculatedCells = findUncalculatedCells(originalXml, isFlagSet(workbookXml, 'fullCalcOnLoad'));
    const { xml, hasDurations } =
      inference === 1
        ? { xml: originalXml, hasDurations: false }
        : convertCells(removeCells(originalXml, new Set(uncalculatedCells)), converters);
    const mergedRanges = (
      inference === 1 || !xml.includes('mergeCell') ? [] : findTags(xml, 'mergeCell')
    ).map((merge): CellRange => {
      const [first, last = first] = (getAttribute(merge, 'ref') ?? '').split(':');
      return [parseAddress(first), parseAddress(last)];
    });
    if (xml !== storedXml) parts[path] = Buffer.from(xml, 'latin1');
    sheets.push({
      isHidden: /hidden/i.test(getAttribute(tag, 'state') ?? ''),
      hasDurations,
      mergedRanges,
      uncalculatedCells,
    });
    return tag;
  }

  let xml = workbookXml.replace(createTagPattern('sheet'), normalizeSheet);
  if (inference !== 1) xml = xml.replace(/(\sdate1904=["'])true/, (_, prefix: string) => `${prefix}1`);
  if (xml !== '') parts[WORKBOOK_PATH] = Buffer.from(xml, 'latin1');
  return sheets;
}
