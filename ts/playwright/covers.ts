// Tells the in-page script of every document what to look for.
import type { BrowserContext, Frame } from '@playwright/test';
import { call } from '../api/call';
import type { CoversRequest } from '../generated/types';
import { asInternalCall } from './internals';

export class CoverSender {
  private readonly sent = new Map<BrowserContext, string>();
  private sending: Promise<void> = Promise.resolve();
  private isQueued = false;
  private script: string | undefined;

  constructor(private readonly wanted: () => CoversRequest) {}

  add(context: BrowserContext): Promise<void> {
    if (!this.sent.has(context)) this.sent.set(context, '');
    return this.update();
  }

  /** Calls that come while one is under way share the next. */
  update(): Promise<void> {
    if (this.isQueued) return this.sending;
    this.isQueued = true;
    const send = () => {
      this.isQueued = false;
      return this.send();
    };
    return (this.sending = this.sending.then(send, send));
  }

  /** Also for a new document, which may have begun before the latest init script was added. */
  sendTo(frame: Frame): void {
    const { script } = this;
    // The frame may be stuck or leaving. The core covers what its script has missed.
    if (script) asInternalCall(frame.page(), () => frame.evaluate(script)).catch(() => {});
  }

  private async send(): Promise<void> {
    const covers = await call('page_covers', this.wanted());
    if (!covers) return;
    for (const [context, sent] of this.sent) {
      if (sent === covers.key) continue;
      this.sent.set(context, covers.key);
      const script = (this.script = `window[Symbol.for('clickcast.covers')]?.add(${covers.json})`);
      const frames = context.pages().flatMap(page => page.frames().filter(frame => frame.url()));
      frames.forEach(frame => this.sendTo(frame));
      // The context may have closed.
      await asInternalCall(context, () => context.addInitScript(script)).catch(() => {});
    }
  }
}
