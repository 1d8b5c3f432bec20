// Passes on where the in-page script of each frame says that secrets are.
import type { Frame, Page } from '@playwright/test';
import type { PageItem, Positions } from '../generated/types';
import { asInternalCall } from './internals';
import { now } from './time';

export type PositionsReport = Omit<Positions, 'frame' | 'since'> & { kind: 'positions'; unseenMs: number };

/** A little longer than the core keeps a cover that has moved or gone. */
const REFRESH_MS = 600;

export class PositionRelay {
  /** Asks for a picture of a page that has come to rest, so that an old cover does not stay on it. */
  refresh = (): unknown => undefined;
  private readonly numbers = new Map<Frame, number>();
  private readonly owned = new Map<Frame, Promise<unknown>>();
  private timer: NodeJS.Timeout | undefined;
  private hadSecrets = false;

  constructor(
    private readonly page: Page,
    private readonly push: (item: PageItem) => void,
  ) {
    this.numberOf(page.mainFrame());
  }

  private numberOf(frame: Frame): number {
    if (!this.numbers.has(frame)) this.numbers.set(frame, this.numbers.size);
    return this.numbers.get(frame) as number;
  }

  report(frame: Frame, { at, unseenMs, first, lost, secrets, owners, text }: PositionsReport): void {
    const times = { since: at - unseenMs / 1000, at: Math.max(at, now()) };
    const positions = { frame: this.numberOf(frame), ...times, first, lost, secrets, owners, text };
    this.push({ kind: 'positions', positions });
    this.hadSecrets ||= secrets.length > 0;
    for (let inner: Frame | null = frame; secrets.length > 0 && inner?.parentFrame(); inner = inner.parentFrame()) {
      if (this.owned.has(inner)) continue;
      // It fails if the frame has gone, and the core then covers every frame.
      const finding = this.findOwner(inner).catch(() => {});
      this.owned.set(inner, finding);
    }
    clearTimeout(this.timer);
    if (this.hadSecrets) this.timer = setTimeout(() => this.refresh(), REFRESH_MS).unref();
  }

  detached(frame: Frame): void {
    const nothing = { at: now(), unseenMs: 0, first: false, lost: false, secrets: [], owners: [], text: '' };
    if (this.numbers.has(frame)) this.report(frame, { kind: 'positions', ...nothing });
  }

  private async findOwner(frame: Frame): Promise<void> {
    const parent = this.numberOf(frame.parentFrame() as Frame);
    const id = await asInternalCall(this.page, async () => {
      const owner = await frame.frameElement();
      const idOf = (element: unknown): number => Reflect.get(globalThis, Symbol.for('clickcast.covers')).idOf(element);
      return owner.evaluate(idOf).finally(() => owner.dispose());
    });
    this.push({ kind: 'frame_owner', owner: { frame: this.numberOf(frame), parent, id } });
  }

  /** Resolves when each frame with a secret has its owner. */
  async settled(): Promise<void> {
    await Promise.all(this.owned.values());
  }

  stop(): void {
    clearTimeout(this.timer);
  }
}
