import { call } from '../api/call';
import type { Context } from './command';

/** The `feedback` block of `doctor` and `skill`. */
export async function feedbackUrls(context: Context) {
  const { report_url, schema_url, docs_url, diagnostics_command } = await call('addresses', {}, context);
  return { report_url, schema_url, docs_url, diagnostics_command };
}
