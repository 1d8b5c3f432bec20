import type { ErrorCode, Failure } from '../generated/types';

/** A failure, with a code for programs and, where there is one, a fix for people. */
export class ClickcastError extends Error {
  override readonly name = 'ClickcastError';
  readonly code: ErrorCode;
  /** What to do about it. */
  readonly hint: string | undefined;

  constructor(code: ErrorCode, message: string, hint?: string | null) {
    super(message);
    this.code = code;
    this.hint = hint ?? undefined;
  }

  /** @internal */
  static of({ code, message, hint }: Failure): ClickcastError {
    return new ClickcastError(code, message, hint);
  }

  /** @internal */
  static cancelled(signal: AbortSignal): ClickcastError {
    if (signal.reason instanceof ClickcastError) return signal.reason;
    return Object.assign(new ClickcastError('cancelled', 'cancelled'), { cause: signal.reason });
  }

  /** @internal */
  raisedAt(caller: Error): this {
    this.stack = caller.stack?.replace(/^.*/, () => `${this.name}: ${this.message}`);
    return this;
  }
}

export function usageError(message: string, hint?: string): ClickcastError {
  return new ClickcastError('usage', message, hint);
}

const stepFailures = new WeakSet<object>();

/** Makes a step's error, marked so that the recording, which has it already, does not get it twice. */
export function stepError(failure: Failure): ClickcastError {
  const error = ClickcastError.of(failure);
  stepFailures.add(error);
  return error;
}

export const isStepError = (error: unknown): boolean => error instanceof ClickcastError && stepFailures.has(error);

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
