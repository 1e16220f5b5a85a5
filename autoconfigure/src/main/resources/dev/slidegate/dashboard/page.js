// Helpers for filling in the page. Whatever the server says is set as text, never as HTML.

const $ = id => document.getElementById(id);
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
const timeOfDay = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

// Times are the browser's, also in the server's sentences. Only the turn of a quota is the key's.
const when = instant => dateAndTime.format(new Date(instant));
const until = instant => `until ${when(instant)}`;
const localised = text => text.replace(/(?<=until |is now )\d{4}-[\d-]+T[\d:]+Z/g, when);
const sum = (items, value = item => item) => items.reduce((total, item) => total + value(item), 0);
const counted = (count, noun) => `${whole.format(count)} ${noun}${count === 1 ? '' : 's'}`;
const joined = (...parts) => parts.filter(Boolean).join(' · ');

function duration(seconds) {
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min'], [1, 's']].find(([each]) => seconds >= each) ?? [0.001, 'ms'];
  return `${Number((seconds / size).toFixed(1))} ${unit}`;
}

// Leaves unchanged text alone, so that a selection in it survives the next poll.
function put(node, text, className) {
  if (node.textContent !== text) node.textContent = text;
  if (className !== undefined) node.className = className;
}

// The focus would fall to the page if it stayed on something hidden.
function show(node, visible) {
  if (!visible && node.contains(document.activeElement)) node.parentElement.closest('section')?.focus({ preventScroll: true });
  node.hidden = !visible;
}

function putOrHide(node, text) {
  put(node, text || '');
  show(node, text);
}

function putShare(bar, share) {
  bar.style.width = `${Math.min(1, share) * 100}%`;
  bar.className = share >= 1 ? 'refused' : share >= 0.8 ? 'warning' : 'admitted';
}

// Keeps one element for each item's identity, so that focus and a click stay with that item.
function fill(list, template, items, identity, update) {
  const old = new Map([...list.children].map(row => [row.identity, row]));
  const focused = list.contains(document.activeElement) && document.activeElement;
  items.forEach((item, index) => {
    const row = old.get(identity(item)) ?? $(template).content.firstElementChild.cloneNode(true);
    old.delete(identity(item));
    row.identity = identity(item);
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
    update(selector => row.querySelector(selector) ?? row, item);
  });
  while (list.children.length > items.length) list.lastElementChild.remove();
  if (focused && focused !== document.activeElement) (focused.isConnected ? focused : list.closest('section'))?.focus({ preventScroll: true });
}

// Makes the second click of a double click do nothing.
const once = action => event => { if (event.detail < 2) action(); };

// Takes pairs of a value and its text, and keeps the choice if it is still there.
function putOptions(select, options) {
  if (select.shown === JSON.stringify(options)) return;
  const value = select.value;
  select.shown = JSON.stringify(options);
  select.replaceChildren(...options.map(([each, text]) => new Option(text, each, false, each === value)));
}

