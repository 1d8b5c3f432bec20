import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { listen } from './site.mjs';

/** A WebSocket server. `push(text)` sends to its clients, and each message from one calls `onMessage`. */
export async function socketServer(t, onMessage = () => {}) {
  const sockets = [];
  const server = createServer().on('upgrade', ({ headers }, socket) => {
    const key = `${headers['sec-websocket-key']}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash('sha1').update(key).digest('base64');
    socket.write('HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n');
    socket.write(`Sec-WebSocket-Accept: ${accept}\r\n\r\n`);
    sockets.push(socket.on('data', onMessage).on('error', () => {}));
  });
  t.after(() => sockets.forEach(socket => socket.destroy()));
  const push = text => sockets.forEach(socket => socket.write(Buffer.from([0x81, text.length, ...Buffer.from(text)])));
  return { url: `ws://127.0.0.1:${await listen(t, server)}/`, push };
}
