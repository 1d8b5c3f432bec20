import { startApp } from './start.mjs';

const [, name, port] = process.argv.slice(2);
const app = await startApp(name, { port: port && Number(port) });
console.log(`${name} is at ${app.url}${app.account ? `, as ${app.account.user} / ${app.account.password}` : ''}`);
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, app.stop);
