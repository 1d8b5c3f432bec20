// What an agent pays for `replay` after the steps of examples/shop.yml.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { root } from '../lib/project.mjs';
import { serveShop } from '../lib/shop.mjs';
import { readPicture } from './evidence-score.mjs';
import { connect, ourServer } from './mcp-client.mjs';
import { bounded } from './measure.mjs';

/** The reply is kept, since only a look can tell whether the toast is legible. */
const KEPT = join(root, 'out/bench/replay');
const TOAST = 'Card declined, retrying';
const [PIXELS_PER_TOKEN_SIDE, CHARACTERS_PER_TOKEN] = [28, 3.5];

const CHECKOUT = [
  ['HOVER', '#add-1'],
  ['SCROLL_DOWN'],
  ['CLICK', 'text=Catalog'],
  ['TYPE', '#search', 'kettle'],
  ['SELECT', '#sort', 'Price'],
  ['CLICK', '#add-5'],
  ['CLICK', '#cart'],
  ['TYPE', '#email', 'buyer@example.com'],
  ['TYPE', '#password', 'tulip-harbor-42'],
  ['CLICK', '#pay'],
  ['WAIT', '#confirmed'],
];

async function replayOfCheckout(cwd) {
  const [shop, client] = await Promise.all([serveShop(), connect(ourServer(cwd))]);
  async function call(name, input) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    assert.ok(!isError, content[0].text);
    return content;
  }
  try {
    await call('navigate', { url: shop.url });
    for (const [operation, target, text] of CHECKOUT) await call('act', { operation, target, text });
    return await call('replay', {});
  } finally {
    await client.close();
    shop.close();
  }
}

function keepPicture({ data, mimeType }, position) {
  const path = join(KEPT, `${position + 1}.${mimeType.split('/')[1]}`);
  writeFileSync(path, Buffer.from(data, 'base64'));
  return readPicture(path);
}

const squares = length => Math.ceil(length / PIXELS_PER_TOKEN_SIDE);

export async function replay(cwd) {
  const content = await replayOfCheckout(cwd);
  const text = content.flatMap(block => block.text ?? []).join('\n');
  rmSync(KEPT, { recursive: true, force: true });
  mkdirSync(KEPT, { recursive: true });
  writeFileSync(join(KEPT, 'reply.txt'), text);
  const pictures = content.filter(({ type }) => type === 'image').map(keepPicture);
  const forPictures = pictures.reduce((sum, { width, height }) => sum + squares(width) * squares(height), 0);
  const forText = Math.ceil(text.length / CHARACTERS_PER_TOKEN);
  const isNamed = text.includes(TOAST);
  return [
    {
      ...bounded("Tokens of `replay` after the shop's checkout", forPictures + forText, '', { most: 1500 }),
      result: `${forText} for text, ${forPictures} for pictures (${pictures.length})`,
    },
    {
      what: 'Its text names the toast',
      ours: isNamed ? 'yes' : 'no',
      beside: '',
      result: `kept in ${relative(root, KEPT)}`,
      target: 'yes',
      met: isNamed,
    },
  ];
}
