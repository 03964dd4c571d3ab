// Finds words in ONNX. Its lowercase operator needs an installed locale, so this splits the text into characters,
// maps both cases of a character to one integer, and matches each word as an n-gram of these integers.

import type { ColumnEncoder } from '../data/encoding/encoders/column-encoder';
import { tokenize } from '../data/encoding/tokenizer';
import {
  AttributeProto_AttributeType as AttributeType,
  TensorProto_DataType as DataType,
} from '../onnx/onnx_pb';
import { formatWordClass, type Alphabet } from './alphabet';
import {
  createIntAttribute,
  createStringsAttribute,
  createValueInfo,
  encodeUtf8,
  ML_DOMAIN,
  toInt64s,
  type AttributeInit,
  type OnnxGraphWriter,
} from './onnx-graph';
import { getWords, type ExportProgram } from './program';

/** The domain of onnxruntime's own operators. No standard operator splits a string into characters. */
export const RUNTIME_DOMAIN = 'com.microsoft';

/** For the placeholder of an empty vocabulary, which must never match. */
const UNUSED_CODE = -1;
const BOUNDARY_CODE = 0;
const UNKNOWN_CODE = 1;
const FIRST_CHARACTER_CODE = 2;

const createStringAttribute = (name: string, value: string): AttributeInit => ({
  name,
  type: AttributeType.STRING,
  s: encodeUtf8(value),
});

const createIntsAttribute = (name: string, values: readonly number[]): AttributeInit => ({
  name,
  type: AttributeType.INTS,
  ints: toInt64s(values),
});

/** Returns the attributes of a TfIdfVectorizer whose output i is 1 if the input contains `ngrams[i]`. */
function createNgramAttributes(ngrams: readonly (readonly number[])[]): AttributeInit[] {
  const maxLength = ngrams.reduce((max, { length }) => Math.max(max, length), 1);
  const [pool, poolOffsets, outputIndices]: number[][] = [[], [], []];
  for (let length = 1; length <= maxLength; length++) {
    poolOffsets.push(pool.length);
    ngrams.forEach((ngram, index) => {
      if (ngram.length !== length) return;
      pool.push(...ngram);
      outputIndices.push(index);
    });
  }
  return [
    createStringAttribute('mode', 'IDF'),
    createIntAttribute('min_gram_length', 1),
    createIntAttribute('max_gram_length', maxLength),
    createIntAttribute('max_skip_count', 0),
    createIntsAttribute('ngram_counts', poolOffsets),
    createIntsAttribute('ngram_indexes', outputIndices),
    createIntsAttribute('pool_int64s', pool),
  ];
}

/** Returns a rows × characters tensor, in which each text is surrounded by spaces. A missing text has only spaces. */
function writeCharacters(
  writer: OnnxGraphWriter,
  inputName: string,
  missingTokens: readonly string[],
): string {
  const addStringScalar = (text: string) =>
    writer.addInitializer('string', { dataType: DataType.STRING, stringData: [encodeUtf8(text)] });
  const cells = writer.addNode('Reshape', [inputName, writer.addInt64Initializer([-1])]);
  const missingFlags = writer.addNode(
    'LabelEncoder',
    [cells],
    [
      createStringsAttribute('keys_strings', missingTokens),
      createIntsAttribute(
        'values_int64s',
        missingTokens.map(() => 1),
      ),
      createIntAttribute('default_int64', 0),
    ],
    'is_missing',
    ML_DOMAIN,
  );
  const space = addStringScalar(' ');
  const text = writer.addNode('Where', [
    writer.addCast(missingFlags, DataType.INT64, DataType.BOOL),
    space,
    cells,
  ]);
  const characters = writer.addNode(
    'Tokenizer',
    [writer.addNode('StringConcat', [writer.addNode('StringConcat', [space, text]), space])],
    [
      createStringsAttribute('separators', ['']),
      createStringAttribute('pad_value', ' '),
      createIntAttribute('mark', 0),
      createIntAttribute('mincharnum', 1),
    ],
    'characters',
    RUNTIME_DOMAIN,
  );
  // Without the type, onnx.checker crashes in the shape inference of the next node.
  writer.valueInfos.push(createValueInfo(characters, DataType.STRING, `${characters}_length`));
  return characters;
}

function writeWordSearch(
  writer: OnnxGraphWriter,
  characters: string,
  words: readonly string[],
  alphabet: Alphabet,
): string {
  const { lowercaseForms } = alphabet;
  const lowercase = [...new Set(lowercaseForms.values())];
  const codeByCharacter = new Map(
    lowercase.map((character, index) => [character, FIRST_CHARACTER_CODE + index]),
  );
  const getCode = (character: string) => codeByCharacter.get(character) ?? UNKNOWN_CODE;
  const codes = writer.addNode(
    'LabelEncoder',
    [characters],
    [
      createStringsAttribute('keys_strings', [...lowercaseForms.keys()]),
      createIntsAttribute('values_int64s', [...lowercaseForms.values()].map(getCode)),
      createIntAttribute('default_int64', UNKNOWN_CODE),
    ],
    'character_codes',
    ML_DOMAIN,
  );
  const wordClass = formatWordClass(alphabet, (hexDigits) => `\\x{${hexDigits}}`);
  const isInRun = writer.addNode(
    'RegexFullMatch',
    [characters],
    [createStringAttribute('pattern', wordClass)],
  );
  const runs = writer.addNode('Where', [isInRun, codes, writer.addInt64Initializer([BOUNDARY_CODE])]);
  // A run matches between two boundaries of `runs`. A character that is a word by itself matches in `codes`.
  const ngrams = words.map((word) =>
    tokenize(word + word).length === 1
      ? [BOUNDARY_CODE, ...Array.from(word, getCode), BOUNDARY_CODE]
      : [word === '' ? UNUSED_CODE : getCode(word)],
  );
  const sequence = writer.addNode('Concat', [runs, codes], [createIntAttribute('axis', 1)]);
  return writer.addNode('TfIdfVectorizer', [sequence], createNgramAttributes(ngrams), 'word_flags');
}

/** Returns the name of a rows × words tensor for each of `textColumns`. */
export function writeWordFlags(
  writer: OnnxGraphWriter,
  { alphabet, missingTokens }: ExportProgram,
  textColumns: readonly ColumnEncoder[],
): string[] {
  if (!alphabet) return [];
  return textColumns.map((column) => {
    const characters = writeCharacters(writer, column.input.column, missingTokens);
    const flags = writeWordSearch(writer, characters, getWords(column), alphabet);
    return writer.addCast(flags, DataType.FLOAT, writer.floatType);
  });
}
