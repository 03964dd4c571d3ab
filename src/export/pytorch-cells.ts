// Generates the part of a PyTorch export that converts a row's cells to numbers.

import type { ColumnEncoder } from '../data/encoding/encoders/column-encoder';
import type { ColumnType } from '../document/schema';
import { toEscapedJson } from '../util/escape';
import { formatWordClass, listUppercaseEntries, type Alphabet } from './alphabet';
import {
  BOOLEAN_TOKEN_VALUES,
  DATE_PATTERNS,
  EXPECTED_CELLS,
  MONTH_NAMES,
  NON_CATEGORY_MISSING_PATTERN,
  NUMBER_PATTERNS,
} from './cell-syntax';
import { formatWrappedList } from './expression-printer';
import { getWords, type ExportProgram } from './program';

export const toPythonLiteral = (value: unknown): string =>
  value === undefined
    ? 'None'
    : typeof value === 'boolean'
      ? value
        ? 'True'
        : 'False'
      : toEscapedJson(value);

export const formatPythonList = (items: readonly unknown[], indent = ''): string =>
  `[\n${formatWrappedList(items.map(toPythonLiteral), `${indent}    `)}\n${indent}]`;

const declarePatterns = (patterns: Record<string, string>): string =>
  Object.entries(patterns)
    .map(([name, pattern]) => `${name}_PATTERN = re.compile(r"${pattern}")`)
    .join('\n');

const SCALAR_READER = `${declarePatterns({ MISSING: NON_CATEGORY_MISSING_PATTERN })}


def read_scalar(cell, parse_text):
    """parse_text returns None for text that it cannot parse, which may still be a plain number."""
    if is_missing(cell) or (isinstance(cell, str) and MISSING_PATTERN.match(cell.strip().lower())):
        return torch.nan
    if type(cell).__name__ in ("datetime64", "timedelta64"):
        raise TypeError("not a number")
    value = parse_text(cell.strip()) if isinstance(cell, str) else None
    return float(cell) if value is None else value`;

const NUMBER_READER = String.raw`${declarePatterns(NUMBER_PATTERNS)}


def parse_number(text, decimal):
    if limit := LIMIT_PATTERN.match(text):
        value = parse_number(limit[2], decimal)
        return value / 2 if limit[1] and value and value > 0 else value
    signed = re.sub("[−–]", "-", unicodedata.normalize("NFKC", text).removeprefix("'"))
    signed = CURRENCY_PATTERN.sub("", signed, count=1).strip()
    negative = NEGATIVE_PATTERN.match(signed)
    unsigned = "".join(negative.groups("")) if negative else signed.removeprefix("+")
    match = (COMMA_DIGITS_PATTERN if decimal == "," else POINT_DIGITS_PATTERN).match(unsigned.strip())
    if not match or not (match[1] or match[2]):
        return None
    integer, fraction, exponent, percent = match.groups("")
    digits = re.sub(r"\D", "", integer)
    value = float(f"{digits}.{fraction}e{int(exponent or 0) - (2 if percent else 0)}")
    return -value if negative else value


def create_number_reader(decimal, unit):
    def parse_text(cell):
        text = cell.removesuffix(unit or "").lower()
        if infinity := INFINITY_PATTERN.match(text):
            return -torch.inf if infinity[1] else torch.inf
        if text in ("true", "false") or BELOW_DETECTION_LIMIT_PATTERN.match(text):
            return float(text == "true")
        if decimal:
            return parse_number(text, decimal)
        with_point, with_comma = parse_number(text, "."), parse_number(text, ",")
        if with_point is None:
            return with_comma
        return None if "," in text and with_comma is not None else with_point

    return lambda cell: read_scalar(cell, parse_text)`;

const BOOLEAN_READER = `BOOLEAN_VALUES = dict(${formatPythonList(BOOLEAN_TOKEN_VALUES)})


def create_boolean_reader():
    return lambda cell: read_scalar(cell, lambda text: BOOLEAN_VALUES.get(text.lower()))`;

const generateDateReader = ({
  inference,
}: ExportProgram): string => String.raw`MONTHS = ${formatPythonList(MONTH_NAMES)}
${declarePatterns(DATE_PATTERNS)}


def to_epoch_days(year_text, month_text, day_text):
    year = int(year_text) + (0 if len(year_text) > 2 else 2000 if int(year_text) < 30 else 1900)
    month = next((index + 1 for index, name in enumerate(MONTHS) if name.startswith(month_text)), month_text)
    try:
        return (datetime.date(${inference > 1 ? 'year' : 'year + 1900 * (year < 100)'}, int(month), int(day_text)) - datetime.date(1970, 1, 1)).days
    except ValueError:
        return None


def parse_calendar_date(text, order):
    if match := YEAR_FIRST_PATTERN.match(text):
        return to_epoch_days(*match.group(1, 3, 4))
    if match := YEAR_MONTH_PATTERN.match(text):
        return to_epoch_days(*match.group(1, 2), "1")
    if match := DAY_MONTH_NAME_PATTERN.match(text):
        return to_epoch_days(*match.group(3, 2, 1))
    if match := MONTH_NAME_DAY_PATTERN.match(text):
        return to_epoch_days(*match.group(3, 1, 2))
    if not (match := YEAR_LAST_PATTERN.match(text)):
        return None
    day_first, month_first = to_epoch_days(*match.group(4, 3, 1)), to_epoch_days(*match.group(4, 1, 3))
    if order:
        return day_first if order == "dmy" else month_first
    if day_first is None:
        return month_first
    return day_first if month_first in (None, day_first) or match[2] == "." else None


def parse_date(cell, order):
    """Returns days since 1970-01-01, or None. A time without a time zone is in UTC."""
    text = WEEKDAY_PATTERN.sub("", re.sub(r"\s", " ", cell.lower()))
    if not (time := TIME_PATTERN.search(text)):
        return parse_calendar_date(text, order)
    days = parse_calendar_date(text[: time.start()], order)
    hour, minute, second, zone_hours, zone_minutes = (
        float((field or "0").replace(",", ".")) for field in time.group(1, 2, 3, 6, 7)
    )
    if days is None or minute >= 60 or second >= 61 or hour > (23 if minute + second else 24):
        return None
    if time[4]:
        hour = hour % 12 + (12 if time[4] == "pm" else 0)
    offset = (-1 if time[5] == "-" else 1) * (zone_hours * 60 + zone_minutes)
    return days + (hour * 60 + minute + second / 60 - offset) / 1440


def create_date_reader(order):
    def read_date(cell):
        if type(cell).__name__ == "datetime64":
            cell = cell.astype("datetime64[us]").item()
        if isinstance(cell, datetime.date) and not is_missing(cell):
            cell = cell.isoformat()
        return read_scalar(cell, lambda text: parse_date(text, order))

    return read_date`;

const generateCategoryReader = ({
  inference,
}: ExportProgram): string => String.raw`def get_spelling_key(text):
    ${
      inference > 1
        ? String.raw`text = " ".join(re.sub(r"[\u200b\ufeff]", "", text).split())
    return re.sub(r"^(-?(?:0|[1-9]\d*))\.0+$", r"\1", unicodedata.normalize("NFC", text))`
        : 'return unicodedata.normalize("NFC", text.strip())'
    }


def create_category_reader(labels):
    """A number or boolean has no spelling, so 2134.0 matches the label "02134", and True matches "TRUE"."""
    indices = {}
    for index, label in enumerate(labels):
        indices[get_spelling_key(label)] = index
        if label.lower() in ("true", "false"):
            indices[label.lower() == "true"] = index
        if re.fullmatch(r"[+-]?(?:\d{1,15}(?:\.\d*)?|\.\d+)", label):
            indices[float(label)] = index
    indices.update((label, index) for index, label in enumerate(labels))

    def read_category(cell):
        if not isinstance(cell, str) and is_missing(cell):
            return torch.nan
        # pandas reads integers as floats if a column has missing values.
        value = int(cell) if isinstance(cell, float) and cell.is_integer() else cell
        text = unicodedata.normalize("NFC", str(value).strip())
        return indices.get(text, indices.get(get_spelling_key(text) if isinstance(cell, str) else cell, torch.nan))

    return read_category`;

const generateTextReader = (
  alphabet: Alphabet,
): string => `${declarePatterns({ TOKEN: `${formatWordClass(alphabet)}+|.` })}
LOWERCASE_FORMS = str.maketrans(dict(${formatPythonList(listUppercaseEntries(alphabet))}))


def create_text_reader(words):
    def read_text(cell):
        if is_missing(cell):
            return [0] * len(words)
        if not isinstance(cell, (str, numbers.Number)):
            raise TypeError("not a string")
        tokens = set(TOKEN_PATTERN.findall(unicodedata.normalize("NFC", str(cell)).translate(LOWERCASE_FORMS)))
        return [int(word in tokens) for word in words]

    return read_text`;

function generateReaderCall(column: ColumnEncoder): string {
  const { type, decimal, unit, dateOrder } = column.input;
  return {
    number: `create_number_reader(${toPythonLiteral(decimal)}, ${toPythonLiteral(unit)})`,
    boolean: 'create_boolean_reader()',
    date: `create_date_reader(${toPythonLiteral(dateOrder)})`,
    category: `create_category_reader(COLUMNS[${toPythonLiteral(column.input.column)}])`,
    text: `create_text_reader(${formatPythonList(getWords(column), '    ')})`,
  }[type];
}

/** Returns `encode` with the readers that the program's columns need, and the modules that they import. */
export function generatePythonEncoder(program: ExportProgram): { modules: string[]; code: string } {
  const { columns, alphabet, missingTokens, rawInput } = program;
  const hasType = (...types: ColumnType[]) => columns.some(({ input }) => types.includes(input.type));
  const declarations = [
    hasType('number', 'boolean', 'date') && SCALAR_READER,
    hasType('number') && NUMBER_READER,
    hasType('boolean') && BOOLEAN_READER,
    hasType('date') && generateDateReader(program),
    hasType('category') && generateCategoryReader(program),
    alphabet && generateTextReader(alphabet),
  ];
  const entries = columns.map((column) => {
    const { column: name, type } = column.input;
    return `    (${toPythonLiteral(name)}, "${EXPECTED_CELLS[type]}", ${generateReaderCall(column)}),`;
  });
  const code = `def encode(rows):
    """Returns one number per column: its value, its category index, or NaN if missing or unseen.

    Text columns come last, with a 0 or 1 for each word.
    """
    records = rows.to_dict("records") if hasattr(rows, "to_dict") else rows
    return torch.tensor([encode_row(row) for row in records], dtype=DTYPE).reshape(-1, ${rawInput.columns})


def encode_row(row):
    values, word_flags = [], []
    for name, expected, read_cell in READERS:
        try:
            value = read_cell(row[name])
        except (TypeError, ValueError):
            raise ValueError(f"{name!r} must be {expected} or None, but is {row[name]!r}.") from None
        if isinstance(value, list):
            word_flags += value
        else:
            values.append(value)
    return values + word_flags


MISSING_TOKENS = set(${formatPythonList(missingTokens)})


def is_missing(cell):
    if isinstance(cell, str):
        return cell.strip() in MISSING_TOKENS
    return cell is None or str(cell) in ("nan", "NaT", "<NA>")


${declarations.filter(Boolean).join('\n\n\n')}


READERS = [
${entries.join('\n')}
]`;
  const modules = [
    ...(hasType('date') ? ['datetime'] : []),
    ...(hasType('text') ? ['numbers'] : []),
    're',
    ...(hasType('number', 'category', 'text') ? ['unicodedata'] : []),
  ];
  return { modules, code };
}
