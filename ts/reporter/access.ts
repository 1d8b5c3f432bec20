// The secrets in a Playwright context's options, for the engine to keep out of every file.
import { readFileSync } from 'node:fs';
import type { BrowserContextOptions } from '@playwright/test';
import type { Access, Header } from '../generated/types';
import type { TestResult } from './playwright';
import { everyStep } from './steps';

export type AccessOptions = {
  [Key in 'baseURL' | 'extraHTTPHeaders' | 'httpCredentials' | 'proxy' | 'storageState']?:
    | BrowserContextOptions[Key]
    | undefined;
};

function stateOf({ storageState: state }: AccessOptions): string | null {
  try {
    return typeof state === 'string' ? readFileSync(state, 'utf8') : (JSON.stringify(state) ?? null);
  } catch {
    // It is not there when reports are merged on another machine.
    return null;
  }
}

/** For these options, the URLs that the test opened, and the headers that it `sent`. */
export function accessOf(options: AccessOptions, result: TestResult, sent: Header[] = []): Access {
  const { baseURL, extraHTTPHeaders, httpCredentials, proxy } = options;
  const headers = Object.entries(extraHTTPHeaders ?? {}).map(([name, value]) => ({ name, value: String(value) }));
  for (const login of [httpCredentials, proxy].flat()) {
    const encoded = login?.password && Buffer.from(`${login.username}:${login.password}`).toString('base64');
    if (encoded) headers.push({ name: 'authorization', value: `Basic ${encoded}` });
  }
  const opened = everyStep(result.steps).map((step): unknown => step.params?.url);
  const urls = [baseURL, proxy?.server, ...opened].filter(url => typeof url === 'string');
  return { headers, sent_headers: sent, urls, state: stateOf(options) };
}
