import { encodeUnsignedLeb128, END, I32, PARAMETER_COUNT, type Bytecode, type WasmFunction } from './binary';
import { encodeInt, int, type IntExpression } from './integers';

const NO_RESULT = 0x40;
const LOOP = [0x03, NO_RESULT];
const IF = [0x04, NO_RESULT];
const ELSE = 0x05;
const BRANCH_IF = 0x0d;
const CALL = 0x10;
const LOCAL_GET = 0x20;
const LOCAL_SET = 0x21;

/** A local variable, represented by the `local.get` instruction that reads it. */
export type WasmLocal = readonly [typeof LOCAL_GET, Bytecode];

const createLocal = (index: number): WasmLocal => [LOCAL_GET, encodeUnsignedLeb128(index)];

/** Assembles one WebAssembly function. */
export class Assembler {
  readonly parameters = Array.from({ length: PARAMETER_COUNT }, (_, index) => createLocal(index));
  private readonly locals: number[] = [];
  private readonly prologue: Bytecode[] = [];
  private readonly body: Bytecode[] = [];

  emit(...code: Bytecode[]): void {
    this.body.push(code);
  }

  declareLocal(type: number, value: Bytecode): WasmLocal {
    return this.defineLocal(type, value, this.body);
  }

  /** Declares a local that is initialized once, in the function prologue. */
  hoistLocal(type: number, value: Bytecode): WasmLocal {
    return this.defineLocal(type, value, this.prologue);
  }

  declareInt(value: IntExpression): WasmLocal {
    return this.declareLocal(I32, encodeInt(value));
  }

  /** Stores `value` in a local for reuse, unless it is a constant. */
  cacheInt(value: IntExpression): IntExpression {
    return typeof value === 'number' ? value : this.declareInt(value);
  }

  setLocal(variable: WasmLocal, value: Bytecode): void {
    this.emit(value, LOCAL_SET, variable[1]);
  }

  incrementLocal(variable: WasmLocal, step: IntExpression): void {
    this.setLocal(variable, encodeInt(int.add(variable, step)));
  }

  emitCall(functionIndex: number, args: readonly IntExpression[]): void {
    this.emit(args.map(encodeInt), CALL, encodeUnsignedLeb128(functionIndex));
  }

  emitIf(condition: IntExpression, emitThen: () => void, emitElse?: () => void): void {
    if (typeof condition === 'number') {
      (condition ? emitThen : emitElse)?.();
      return;
    }
    this.emit(condition, IF);
    emitThen();
    this.emit(ELSE);
    emitElse?.();
    this.emit(END);
  }

  /** Emits a do-while loop from `start` to `end` (exclusive). Requires `start` < `end`. */
  emitLoop(
    start: IntExpression,
    end: IntExpression,
    step: number,
    emitBody: (index: IntExpression) => void,
  ): void {
    if (typeof start === 'number' && typeof end === 'number' && end - start <= step) {
      emitBody(start);
      return;
    }
    const limit = this.cacheInt(end);
    const index = this.declareInt(start);
    this.emit(LOOP);
    emitBody(index);
    this.incrementLocal(index, step);
    this.emit(encodeInt(int.less(index, limit)), BRANCH_IF, 0, END);
  }

  buildFunction(name: string): WasmFunction {
    return { name, locals: this.locals, body: [this.prologue, this.body] };
  }

  private defineLocal(type: number, value: Bytecode, statements: Bytecode[]): WasmLocal {
    const variable = createLocal(PARAMETER_COUNT + this.locals.length);
    this.locals.push(type);
    statements.push([value, LOCAL_SET, variable[1]]);
    return variable;
  }
}
