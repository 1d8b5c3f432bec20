// Makes calls that would open one of the browser's own modal dialogs fail, as they do when the user closes it.

import { DIALOG_DISMISSED } from '../wire.js';
import { dispatch, wrap } from './wrap.js';

interface CredentialOptions {
  publicKey?: unknown;
  digital?: unknown;
  identity?: { mode?: string };
  mediation?: string;
}

const [NativeEvent, NativeException] = [CustomEvent, DOMException];
const reject = Promise.reject.bind(Promise);

function dismiss(dialog: string): Promise<never> {
  dispatch(window, new NativeEvent(DIALOG_DISMISSED, { detail: dialog }));
  return reject(new NativeException('The user dismissed the dialog.', 'NotAllowedError'));
}

/** The dialog that a credential request opens, if any. A conditional request waits in the autofill list instead. */
function dialogFor(options: CredentialOptions | undefined): string | undefined {
  if (options?.publicKey && options.mediation !== 'conditional') return 'passkey';
  return options?.digital || options?.identity?.mode === 'active' ? 'identity' : undefined;
}

export function dismissDialogs(): null {
  for (const name of ['get', 'create']) {
    wrap<unknown, [CredentialOptions?], unknown>(globalThis.CredentialsContainer?.prototype, name, (request, args) => {
      const dialog = dialogFor(args[0]);
      return dialog ? dismiss(dialog) : request(...args);
    });
  }
  wrap(globalThis.MediaDevices?.prototype, 'getDisplayMedia', () => dismiss('screenshare'));
  return null;
}
