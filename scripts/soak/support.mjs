// What the soaks share.
import { createHash } from 'node:crypto';

/** Gives numbers from 0 up to 1, the same ones for the same seed. */
export function seeded(seed) {
  let drawn = 0;
  return () => createHash('sha256').update(`${seed} ${drawn++}`).digest().readUInt32LE() / 2 ** 32;
}

export const pick = (random, choices) => choices[Math.floor(random() * choices.length)];

/** Gives `work` a scope with a test's `after`, which is all that the tests' helpers need of one. */
export async function withCleanUp(work) {
  const steps = [];
  try {
    return await work({ after: step => steps.unshift(step) });
  } finally {
    for (const step of steps) await step();
  }
}

/** Always in motion. Each action replaces a row, logs a line and makes a request. */
export const ANIMATED_PAGE = `<title>Counter</title>
<style>
  i { display: block; width: 60px; height: 60px; background: teal; animation: slide 2s linear infinite alternate }
  @keyframes slide { to { transform: translateX(400px) rotate(180deg) } }
</style>
<i></i><h1>Count 0</h1>
<button id="add" onclick="addRow()">Add</button> <input id="note" aria-label="Note" onchange="addRow()">
<select id="size" aria-label="Size" onchange="addRow()"><option>Small<option>Large</select>
<ul></ul>
<script>
  let count = 0;
  function addRow() {
    const [heading, list] = document.querySelectorAll('h1, ul');
    heading.textContent = 'Count ' + ++count;
    list.insertAdjacentHTML('afterbegin', '<li><button>Row ' + count + '</button>');
    list.children[5]?.remove();
    console.log('added', count);
    fetch('/saved?' + count).then(response => response.text());
  }
</script>`;

export const ROUTES = { '/': ANIMATED_PAGE, '/saved': 'ok' };
