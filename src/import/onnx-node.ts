// A node of an ONNX graph, with attribute accessors and error factories.

import { InputError } from '../util/errors';
import { formatTruncatedList, quoteString } from '../util/text';
import type { ConstantTensor } from './constant-tensor';

export type OnnxAttribute = number | string | readonly number[] | ConstantTensor;

export const createCorruptModelError = (reason: string): InputError =>
  new InputError('corrupt-file', `The model is corrupt: ${reason}.`);

export class OnnxNode {
  constructor(
    readonly operator: string,
    private readonly name: string,
    /** An omitted optional input has the name ''. */
    readonly inputs: readonly string[],
    readonly outputs: readonly string[],
    /** The value is undefined if no supported operator uses the attribute's type. */
    readonly attributes: ReadonlyMap<string, OnnxAttribute | undefined>,
  ) {}

  get displayName(): string {
    return `${this.operator} (${quoteString(this.name || (this.outputs.at(0) ?? ''))})`;
  }

  /** @param condition The text that follows "is not supported". */
  createUnsupportedError(condition: string): InputError {
    return new InputError(
      'unsupported-operator',
      `The operator ${this.displayName} is not supported ${condition}.`,
    );
  }

  createCorruptError(reason: string): InputError {
    return createCorruptModelError(`${this.displayName} ${reason}`);
  }

  /** Returns an error that lists the attributes `names` and their values. */
  createAttributeError(...names: string[]): InputError {
    const descriptions = names.map((name) => {
      const value = this.attributes.get(name);
      if (typeof value === 'number') return `${name} = ${Number(value.toPrecision(7))}`;
      if (typeof value === 'string') return `${name} = ${quoteString(value)}`;
      return Array.isArray(value)
        ? `${name} = [${formatTruncatedList(value.map(String))}]`
        : quoteString(name);
    });
    return this.createUnsupportedError(`with the attribute ${descriptions.join(' and ')}`);
  }

  /** Throws if attribute `name` is set and its value, or any element of it, is not in `allowed`. */
  checkAttribute(name: string, ...allowed: (number | string)[]): void {
    if (!this.attributes.has(name)) return;
    const values = [this.attributes.get(name)].flat();
    if (!values.every((value) => allowed.some((allowedValue) => allowedValue === value)))
      throw this.createAttributeError(name);
  }

  getNumber(name: string, defaultValue: number): number {
    const value = this.attributes.has(name) ? this.attributes.get(name) : defaultValue;
    if (typeof value !== 'number') throw this.createCorruptError(`has no number for ${quoteString(name)}`);
    return value;
  }

  getNumbers(name: string): readonly number[] | undefined {
    const value = this.attributes.get(name);
    if (this.attributes.has(name) && !Array.isArray(value))
      throw this.createCorruptError(`has no list of numbers for ${quoteString(name)}`);
    return value as readonly number[] | undefined;
  }

  getTensor(name: string): ConstantTensor | undefined {
    const value = this.attributes.get(name);
    return typeof value === 'object' && 'kind' in value ? value : undefined;
  }

  /** Converts a negative `axis` to an index from 0. Throws if it is out of range for `rank`. */
  normalizeAxis(axis: number, rank: number): number {
    if (!Number.isInteger(axis) || axis < -rank || axis >= rank)
      throw this.createCorruptError(`has axis ${axis}, which is out of range for rank ${rank}`);
    return axis < 0 ? axis + rank : axis;
  }
}
