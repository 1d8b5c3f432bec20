// Fields that plain filling gets wrong.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { click, STATUS } from './parts.mjs';

const type = (wanted, text) => agent => agent.act('TYPE', wanted, text);

/** Types, then has the page tell what its field really holds. */
const typeAndSend = (wanted, text) => async agent => {
  const reply = await agent.act('TYPE', wanted, text);
  await agent.act('CLICK', /^button 'Send'/);
  return reply;
};
const SEND = '<button onclick="tell(field.value ?? field.innerText.trim())">Send</button>';
const UNICODE = 'Zoë 東京 👩‍👩‍👧 مرحبا';

export const fields = {
  'hidden-checkbox': {
    pages: `<input id=news type=checkbox style="display:none" onchange="tell('news ' + checked)">
      <label for=news><span style="display:inline-block;width:16px;height:16px;border:1px solid"></span> Send me news</label>`,
    drive: click(/^checkbox 'Send me news'$/),
    told: ['news true'],
    shown: [/checkbox 'Send me news' checked/],
  },
  combobox: {
    pages: `<span id=caption>Country</span>
      <div id=box role=combobox tabindex=0 aria-labelledby=caption aria-expanded=false aria-controls=choices>Choose</div><script>
      box.onmousedown = () => setTimeout(() => {
        box.ariaExpanded = true;
        document.body.insertAdjacentHTML('beforeend', '<ul id=choices role=listbox><li role=option>Niger<li role=option>Nigeria<li role=option>Norway</ul>');
        choices.onclick = ({ target }) => { box.textContent = target.textContent; box.ariaExpanded = false; choices.remove(); tell(box.textContent); };
      }, 100);</script>`,
    async drive(agent) {
      await agent.act('CLICK', /^combobox 'Country'/);
      return agent.act('CLICK', /^option 'Nigeria'/);
    },
    told: ['Nigeria'],
    shown: [/combobox 'Country' value='Nigeria'/],
  },
  editable: {
    pages: `<div id=field contenteditable aria-label=Notes><p>An <b>old</b> note</p><p>in two parts</p></div>${SEND}`,
    drive: typeAndSend(/^textbox 'Notes'/, 'A new note'),
    told: ['A new note'],
    shown: [/'Notes' value='A new note'/],
  },
  keys: {
    pages: `<input aria-label=Code id=field>${STATUS}<script>
      let keys = '';
      field.onkeyup = ({ key }) => { if (/^\\w$/.test(key) && (keys += key).length === 4) done('Keys heard: ' + keys); };</script>`,
    drive: type(/^textbox 'Code'/, 'aB3d'),
    told: ['Keys heard: aB3d'],
    shown: [/Keys heard: aB3d/],
  },
  date: {
    pages: `<label>Arrival <input type=date value=2020-01-01 onchange="tell(value)"></label>`,
    drive: type(/'Arrival'.*TYPE/, '2031-07-24'),
    told: ['2031-07-24'],
    shown: [/'Arrival' value='2031-07-24'/],
  },
  range: {
    pages: `<label>Volume <input type=range min=0 max=200 step=5 value=10 onchange="tell(value)"></label>`,
    drive: type(/^slider 'Volume'.*TYPE/, '135'),
    told: ['135'],
    shown: [/'Volume' value='135'/],
  },
  unicode: {
    pages: `<meta charset=utf-8><label>名前 ✍️ <input id=field></label>${SEND}`,
    drive: typeAndSend(/^textbox '名前 ✍️'/, UNICODE),
    told: [UNICODE],
    shown: [new RegExp(`value='${UNICODE}'`)],
  },
  password: {
    pages: `<label>Password <input id=field type=password></label>${SEND}`,
    async drive(agent) {
      const reply = await typeAndSend(/^textbox 'Password' password/, 'correct-horse-9')(agent);
      await agent.call('observe', { full: true });
      return reply;
    },
    told: ['correct-horse-9'],
    shown: [/'Password' password filled/],
    hidden: /correct-horse/,
  },
  maxlength: {
    pages: `<label>Postcode <input id=field maxlength=5></label>${SEND}`,
    drive: typeAndSend(/^textbox 'Postcode'/, '12345678'),
    told: ['12345'],
    shown: [/^! the field holds '12345', not what was typed/m],
  },
  'file-chooser': {
    pages: `<button id=attach>Attach</button>${STATUS}<script>
      attach.onclick = () => {
        const input = Object.assign(document.createElement('input'), { type: 'file' });
        input.onchange = async () => done(input.files[0].name + ' says ' + await input.files[0].text());
        input.click();
      };</script>`,
    drive(agent) {
      const path = join(agent.server.cwd, 'note.txt');
      writeFileSync(path, 'hello');
      return agent.call('upload', { target: agent.number(/^button 'Attach'/), paths: [path] });
    },
    told: ['note.txt says hello'],
    shown: [/note\.txt says hello/],
  },
};
