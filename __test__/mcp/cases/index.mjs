// Situations that browser tools get wrong, as data, so that any engine can be run through them.
//
//   pages    one page's HTML, or routes, as `serve` takes them
//   drive    does the job with an agent from support/agent.mjs, and gives the reply that must show the outcome
//   told     all that the page itself reported, in order
//   shown    what that reply must say
//   refused  the reply must be an error
//   hidden   what no reply may say
//   except   why an engine does it in another way, which its reply then has to say
//   alone    needs a server of its own
import { dialogs } from './dialogs.mjs';
import { fields } from './fields.mjs';
import { reach } from './reach.mjs';
import { rows } from './rows.mjs';
import { timing } from './timing.mjs';

export const CASES = { ...reach, ...rows, ...fields, ...dialogs, ...timing };
