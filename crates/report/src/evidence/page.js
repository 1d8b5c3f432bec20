// Everything that this knows comes from numbers in data attributes. It never writes markup.
const all = selector => [...document.querySelectorAll(selector)];
const one = selector => document.querySelector(selector);
const [cells, rows, boxes] = ['#strip button', '#rows button', '.box'].map(all);
const [scrub, play] = ['#scrub', '#play'].map(one);
let current = 0;
let playing;

/** Marks the current item of a list, and scrolls only that list to it. */
function highlight(items, chosen, list) {
  for (const item of items) item.ariaCurrent = item === chosen ? 'true' : null;
  if (!chosen) return;
  const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = chosen;
  list.scrollLeft = Math.min(offsetLeft, Math.max(list.scrollLeft, offsetLeft + offsetWidth - list.clientWidth));
  list.scrollTop = Math.min(offsetTop, Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight));
}

function show(position, time, row) {
  current = Math.max(0, Math.min(position, cells.length - 1));
  const cell = cells[current];
  const frame = Number(cell.dataset.frame);
  time ??= Number(cell.dataset.time);
  if (!cell.ariaCurrent) one('#picture').src = cell.querySelector('img').src;
  scrub.value = time;
  // The page holds only some frames, so the clock tells the picture's own time.
  one('#clock').value = cell.textContent;
  scrub.ariaValueText = cell.textContent;
  for (const box of boxes) box.hidden = frame < Number(box.dataset.first) || frame > Number(box.dataset.last);
  highlight(cells, cell, one('#strip'));
  row ??= rows.findLast(candidate => candidate.offsetParent && Number(candidate.dataset.start) <= time + 0.001);
  highlight(rows, row, one('#rows'));
}

const lastUpTo = (key, value) => cells.findLastIndex(cell => Number(cell.dataset[key]) <= value);
const seek = time => show(lastUpTo('time', time + 1e-6), time);

function pause() {
  cancelAnimationFrame(playing);
  playing = undefined;
  play.textContent = 'Play';
}

function toggle() {
  if (playing) return pause();
  const end = Number(scrub.max);
  const from = current === cells.length - 1 ? Number(scrub.min) : scrub.valueAsNumber;
  const began = performance.now();
  const advance = () => {
    const time = Math.min(end, from + (performance.now() - began) / 1000);
    seek(time);
    if (time < end) playing = requestAnimationFrame(advance);
    else pause();
  };
  play.textContent = 'Pause';
  advance();
}

function on(target, type, act) {
  target.addEventListener(type, () => {
    pause();
    act();
  });
}

play.addEventListener('click', toggle);
on(scrub, 'input', () => seek(scrub.valueAsNumber));
on(one('#previous'), 'click', () => show(current - 1));
on(one('#next'), 'click', () => show(current + 1));
cells.forEach((cell, position) => on(cell, 'click', () => show(position)));
for (const row of rows)
  on(row, 'click', () => show(lastUpTo('frame', Number(row.dataset.frame)), Number(row.dataset.time), row));
for (const filter of all('[data-shows]')) {
  filter.addEventListener('change', () => {
    for (const item of all(`#rows .${filter.dataset.shows}, #track .${filter.dataset.shows}`))
      item.hidden = !filter.checked;
  });
}
document.addEventListener('keydown', event => {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const position = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: cells.length - 1 }[event.key];
  if (position !== undefined) {
    pause();
    show(position);
  } else if (event.key === ' ' && [document.body, scrub].includes(event.target)) toggle();
  else return;
  event.preventDefault();
});

show(lastUpTo('frame', Number(one('#player').dataset.opening)));
