// Blocks WebSocket messages, which can change data as a POST can, and which cannot be stopped from outside the page.

import { currentCause } from './cause.js';
import { wrap } from './wrap.js';

let blocking = false;

/** From now on, blocks the messages that actions cause. A page's own heartbeat goes on. */
export function blockSockets(): null {
  blocking = true;
  return null;
}

export function hookSockets(onBlocked: (url: string) => void): void {
  wrap<WebSocket, unknown[], void>(WebSocket.prototype, 'send', (send, args, socket) => {
    if (blocking && currentCause().action > 0) onBlocked(socket.url);
    else send(...args);
  });
}
