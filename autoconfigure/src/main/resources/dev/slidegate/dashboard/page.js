// Helpers for filling in the page. Whatever the server says is set as text, never as HTML.

const $ = id => document.getElementById(id);
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

const perSecond = rate => `${compact.format(rate.toFixed(rate < 10 ? 1 : 0))}/s`;
const until = instant => `until ${dateAndTime.format(new Date(instant))}`;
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

function putOrHide(node, text) {
  put(node, text || '');
  node.hidden = !text;
}

function putShare(bar, share) {
  bar.style.width = `${Math.min(1, share) * 100}%`;
  bar.className = share >= 1 ? 'refused' : share >= 0.8 ? 'warning' : 'admitted';
}

// Keeps one element for each item's identity, so that focus and a click stay with that item.
function fill(list, template, items, identity, update) {
  const old = new Map([...list.children].map(row => [row.identity, row]));
  items.forEach((item, index) => {
    const row = old.get(identity(item)) ?? $(template).content.firstElementChild.cloneNode(true);
    old.delete(identity(item));
    row.identity = identity(item);
    if (list.children[index] !== row) list.insertBefore(row, list.children[index] ?? null);
    update(selector => row.querySelector(selector) ?? row, item);
  });
  while (list.children.length > items.length) list.lastElementChild.remove();
}

// Makes the second click of a double click do nothing.
const once = action => event => { if (event.detail < 2) action(); };

function clearAnswers() {
  document.querySelectorAll('.answer').forEach(answer => put(answer, ''));
}

