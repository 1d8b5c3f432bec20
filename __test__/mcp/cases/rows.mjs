// Controls that look alike, or that change between the list and the action.
import { click, STATUS } from './parts.mjs';

/** A table of people that runs `change` when the test pushes. `rebuild` makes new nodes, and `refill` reuses them. */
export const people = (
  change,
  names = ['Alice', 'Bob', 'Carol'],
) => `<table><tbody id=rows></tbody></table>${STATUS}<script>
  let names = ${JSON.stringify(names)};
  function refill() {
    while (rows.rows.length > names.length) rows.deleteRow(-1);
    while (rows.rows.length < names.length) rows.insertRow().innerHTML = '<td> <td> <td><button>Delete</button>';
    names.forEach((name, at) => {
      const [first, second, third] = rows.rows[at].cells;
      first.firstChild.data = name;
      second.firstChild.data = name.toLowerCase() + '@example.com';
      third.firstChild.onclick = () => { names = names.filter(other => other !== name); refill(); done('Deleted ' + name); };
    });
  }
  function rebuild() { rows.replaceChildren(); refill(); }
  refill();
  fetch('/poll').then(() => { ${change}; tell('changed'); });</script>`;

export const afterChange = wanted => async agent => {
  const number = agent.number(wanted);
  await agent.push();
  return agent.act('CLICK', number);
};

const BOB = /^button 'Delete' in 'Bob/;
const deletesBob = change => ({
  pages: people(change),
  drive: afterChange(BOB),
  told: ['changed', 'Deleted Bob'],
  shown: [/Deleted Bob/],
});

export const rows = {
  rerender: {
    pages: `<div id=app></div>${STATUS}<script>
      const draw = extra => { app.innerHTML = extra + '<button onclick="done(\\'Published\\')">Publish</button>'; };
      draw('');
      fetch('/poll').then(() => { draw('<button onclick="done(\\'Discarded\\')">Discard</button>'); tell('changed'); });</script>`,
    drive: afterChange(/^button 'Publish'/),
    told: ['changed', 'Published'],
    shown: [/Published/],
  },
  'dup-rows': { pages: people(''), drive: click(BOB), told: ['Deleted Bob'], shown: [/Deleted Bob/] },
  'dup-rerender': deletesBob(`names.unshift('Zoe'); rebuild()`),
  'dup-recycled': deletesBob(`names.unshift('Zoe'); refill()`),
};
