/** A promise that knows whether anyone has awaited it. */
class Watched<T> extends Promise<T> {
  watched = false;

  static override get [Symbol.species]() {
    return Promise;
  }

  // oxlint-disable-next-line no-thenable -- it is a promise
  override then<A = T, B = never>(
    fulfilled?: ((value: T) => A | PromiseLike<A>) | null,
    rejected?: ((reason: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.watched = true;
    return super.then(fulfilled, rejected);
  }
}

/** A queue that runs work in the order in which it was added, whether or not the caller awaits each. */
export class Turns {
  #last: Promise<void> = Promise.resolve();
  readonly #failures: { turn: Watched<unknown>; error: unknown }[] = [];

  /** Queues work. After a failure that nobody awaited, later work is not run, and fails with the same error. */
  add<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#last.then(() => {
      this.#throwUnseen();
      return work();
    });
    const turn = new Watched<T>((resolve, reject) => done.then(resolve, reject));
    this.#last = Promise.prototype.then
      .call(turn, undefined, error => this.#failures.push({ turn, error }))
      .then(() => {});
    return turn;
  }

  /** Waits for all the work, and throws a failure that nobody waited for. */
  async drain(): Promise<void> {
    for (let last; last !== this.#last; await last) last = this.#last;
    this.#throwUnseen();
  }

  #throwUnseen(): void {
    const unseen = this.#failures.find(({ turn }) => !turn.watched);
    if (unseen) throw unseen.error;
  }
}
