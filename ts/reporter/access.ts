// The secrets in a Playwright context's options, for the engine to keep out of every file.
import { readFileSync } from 'node:fs';
import type { BrowserContextOptions } from '@playwright/test';
import type { FeedItem } from '../generated/types';
import type { TestResult } from './playwright';
import { everyStep } from './steps';

export type AccessOptions = {
  [Key in 'baseURL' | 'extraHTTPHeaders' | 'httpCredentials' | 'proxy' | 'storageState']?:
    | BrowserContextOptions[Key]
    | undefined;
};

const ORDINARY_HEADER = /^(accept|content-|cache-control|user-agent|origin|referer)/i;

function stateOf({ storageState: state }: AccessOptions): string | null {
  try {
    return typeof state === 'string' ? readFileSync(state, 'utf8') : (JSON.stringify(state) ?? null);
  } catch {
    // It is not there when reports are merged on another machine.
    return null;
  }
}

/** For these options, the addresses that the test opened, and the values of headers that it `sent`. */
export function accessOf(options: AccessOptions, result: TestResult, sent: string[] = []): FeedItem {
  const { baseURL, extraHTTPHeaders, httpCredentials, proxy } = options;
  const headers = Object.entries(extraHTTPHeaders ?? {}).flatMap(([name, value]) =>
    ORDINARY_HEADER.test(name) ? [] : String(value),
  );
  const logins = [httpCredentials, proxy].flat().flatMap(login =>
    login?.password ? `Basic ${Buffer.from(`${login.username}:${login.password}`).toString('base64')}` : [],
  );
  const opened = everyStep(result.steps).map((step): unknown => step.params?.url);
  const addresses = [baseURL, proxy?.server, ...opened].filter(address => typeof address === 'string');
  return { kind: 'access', headers: [...headers, ...logins, ...sent], addresses, state: stateOf(options) };
}
