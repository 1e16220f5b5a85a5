// Polls the endpoint and fills in the page. Whatever the server says is set as text, never as HTML.

const POLL_MS = 1000;
const TRAFFIC = ['admitted', 'shadow', 'refused'];
const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const $ = id => document.getElementById(id);

const histories = new Map();
let overview = { policies: {} };
let polledAt = 0;
let shown = null; // The selected policy's last report.
let inspected = null; // The key in the reading, and its label.

const rejections = policy => Object.values(policy.rejections).reduce((sum, count) => sum + count, 0);
const perSecond = rate => `${compact.format(rate.toFixed(rate < 10 ? 1 : 0))}/s`;
// In a frame, another site could lay its own buttons over ours.
const writable = () => overview.writable && window.top === window;

// Leaves unchanged text alone, so that a selection in it survives the next poll.
function put(node, text, className) {
  if (node.textContent !== text) node.textContent = text;
  if (className !== undefined) node.className = className;
}

function putOrHide(node, text) {
  put(node, text || '');
  node.hidden = !text;
}

// Keeps one element per item, and reuses them so that focus and clicks survive too.
function fill(list, template, items, update) {
  while (list.children.length > items.length) list.lastElementChild.remove();
  while (list.children.length < items.length) list.append($(template).content.firstElementChild.cloneNode(true));
  items.forEach((item, index) => update(list.children[index], item));
}

function remember(next, time) {
  for (const policy of Object.values(next.policies)) {
    const before = histories.has(policy.name) && overview.policies[policy.name];
    const history = (histories.get(policy.name) ?? []).filter(sample => time - sample.time <= MAX_SPAN_MS);
    if (before) {
      // A count goes down only when the application has restarted.
      const rate = count => Math.max(0, count(policy) - count(before)) * 1000 / (time - polledAt);
      history.push({
        time,
        admitted: rate(each => each.admissions),
        refused: rate(rejections),
        shadow: rate(each => each.shadowRejections),
        overflow: rate(each => each.keys.overflow),
        ...policy.queue,
      });
    }
    histories.set(policy.name, history);
  }
  overview = next;
  polledAt = time;
}

function showPolicies(policies) {
  fill($('policies'), 'policy-row', policies, (row, policy) => {
    const history = histories.get(policy.name);
    const refused = history.at(-1)?.refused;
    const [state, tone] = !policy.store.available ? ['store down', 'failed']
      : refused ? [`${perSecond(refused)} refused`, 'refused']
      : [policy.limit + (policy.mode === 'enforce' ? '' : ` · ${policy.mode}`), policy.mode === 'shadow' ? 'shadow' : ''];
    row.href = `#${encodeURIComponent(policy.name)}`;
    row.title = policy.name;
    row.setAttribute('aria-current', policy === shown);
    put(row.querySelector('.name'), policy.name);
    put(row.querySelector('.detail'), state, `detail ${tone}`);
    drawSpark(row.querySelector('.spark'), history, TRAFFIC);
  });
}

function showTitle(policy, latest) {
  const { store, settings, configured } = policy;
  put($('name'), policy.name);
  put($('mode'), policy.mode, `tag ${policy.mode}`);
  put($('store'), store.type + (store.available ? '' : ' is down'), store.available ? 'tag' : 'tag failed');
  putOrHide($('changed'), configured && `changed live from ${configured.limit} (${configured.mode})`);
  put($('summary'), `${policy.limit} by ${settings.key} · ${policy.appliesTo.join(' · ') || 'applied by code'}`);
  putOrHide($('trouble'), !store.available
    ? `Redis does not answer. on-store-failure: ${settings['on-store-failure']} has made ${whole.format(store.fallbacks)} decisions.`
    : latest?.overflow && 'The key table is full, so new keys share windows and may be refused early. Raise max-keys.');
}

function showTraffic(policy, history) {
  const latest = history.at(-1);
  const shadow = policy.mode === 'shadow';
  const refusals = shadow ? 'shadow' : 'refused';
  put($('admitted'), latest ? perSecond(latest.admitted) : '–');
  put($('admitted-total'), `${whole.format(policy.admissions)} in all`);
  $('refused-figure').className = $('most-refused').className = refusals;
  put($('refused-title'), shadow ? 'Would refuse' : 'Refused');
  put($('refused'), latest ? perSecond(latest[refusals]) : '–');
  put($('refused-total'), `${whole.format(shadow ? policy.shadowRejections : rejections(policy))} in all`);
  put($('keys'), whole.format(policy.keys.live));
  put($('max-keys'), `room for ${compact.format(policy.keys.max)}`);
  put($('waiting'), whole.format(policy.queue.waiting));
  const { count, totalSeconds } = policy.waits;
  put($('waited'), count ? `${duration(totalSeconds / count)} on average` : 'nobody has waited');
  drawChart($('traffic-chart'), history, TRAFFIC);
}

function showQueue(policy, history) {
  // A share is a number of permits only if every key has the same single rate.
  const permits = !policy.settings.tier && !policy.settings.burst && /^(\d+)\/\w+$/.exec(policy.limit)?.[1];
  for (const [rank, share] of Object.entries(policy.fullness)) {
    put($(rank), permits ? `${whole.format(share * permits)} of ${whole.format(permits)}` : `${Math.round(share * 100)}%`);
    $(`${rank}-bar`).style.width = `${share * 100}%`;
    $(`${rank}-bar`).className = share >= 1 ? 'refused' : share >= 0.8 ? 'warning' : 'admitted';
  }
  for (const [name, value] of Object.entries(policy.queue)) put($(`queue-${name}`), whole.format(value));
  drawChart($('queue-chart'), history, Object.keys(policy.queue));
}

function showMostRefused(keys) {
  $('nobody').hidden = keys.length > 0;
  fill($('most-refused'), 'key-row', keys, (row, key) => {
    const button = row.firstElementChild;
    put(row.querySelector('.key'), key.label);
    put(row.querySelector('.count'), whole.format(key.refusals));
    row.querySelector('i').style.width = `${100 * key.refusals / keys[0].refusals}%`;
    button.setAttribute('aria-current', key.label === inspected?.label);
    button.onclick = () => answering('key-answer', async () => {
      if (key.masked || /\.\.\. #[0-9a-f]{8}$/.test(key.label)) {
        $('key').focus();
        return 'This key is not shown in full. Inspect the one you hold: if it is this one, its label is the same.';
      }
      $('key').value = key.label;
      return inspect(key.label);
    });
  });
}

function showSettings(policy) {
  $('settings').replaceChildren(...Object.entries(policy.settings).flatMap(([name, value]) => [
    Object.assign(document.createElement('dt'), { textContent: name }),
    Object.assign(document.createElement('dd'), { textContent: value }),
  ]));
}

function select(policy) {
  const previous = shown;
  const another = previous?.name !== policy.name;
  shown = policy;
  if (another) {
    inspected = null;
    $('key').value = '';
    $('reading').hidden = true;
    put($('key-answer'), '');
    put($('change-answer'), '');
    showSettings(policy);
  }
  if (another || previous.limit !== policy.limit) $('new-limit').value = policy.limit;
  if (another || previous.mode !== policy.mode) $('new-mode').value = policy.mode;
}

function show() {
  const policies = Object.values(overview.policies);
  putOrHide($('notice'), !overview.enabled ? 'slidegate.enabled is false, so nothing is limited.'
    : !policies.length && 'There are no policies yet. Add one under slidegate.policies, or annotate a method with @RateLimited.');
  $('layout').hidden = !policies.length;
  $('access').hidden = $('read-only').hidden = writable();
  $('change').hidden = $('reset').hidden = !writable();
  if (!policies.length) return;

  const previous = shown;
  select(policies.find(policy => `#${encodeURIComponent(policy.name)}` === location.hash)
    ?? policies.find(policy => policy.name === shown?.name)
    ?? policies.reduce((most, policy) => rejections(policy) > rejections(most) ? policy : most));
  const history = histories.get(shown.name);
  showPolicies(policies);
  if (previous?.name !== shown.name) $('policies').querySelector('[aria-current=true]').scrollIntoView({ block: 'nearest', inline: 'center' });
  showTitle(shown, history.at(-1));
  showTraffic(shown, history);
  showQueue(shown, history);
  showMostRefused(shown.mostRefused);
}

async function inspect(key) {
  const { name, label, remaining, retryAfter } = await api.inspect(shown.name, key);
  if (name !== shown.name) return;
  inspected = { key, label };
  const [text, tone] = remaining === undefined ? ['Unlimited', 'admitted']
    : retryAfter === undefined ? ['No call can pass', 'refused']
    : retryAfter > 0 ? [`${whole.format(remaining)} remaining, next call in ${duration(retryAfter)}`, 'refused']
    : [`${whole.format(remaining)} remaining`, 'admitted'];
  put($('reading-label'), label);
  put($('reading-text'), text, tone);
  $('reading').hidden = false;
  showMostRefused(shown.mostRefused);
}

async function answering(id, action) {
  put($(id), '');
  try {
    put($(id), await action() ?? '', 'answer');
  } catch (error) {
    put($(id), error.message, 'answer failed');
  }
}

$('inspect').onsubmit = event => {
  event.preventDefault();
  answering('key-answer', () => inspect($('key').value.trim()));
};

$('reset').onclick = () => answering('key-answer', async () => {
  const { key } = inspected;
  const { message } = await api.reset(shown.name, key);
  await inspect(key);
  return message;
});

// Sends only what was edited, so as not to undo another operator's change.
$('change').onsubmit = event => {
  event.preventDefault();
  const edits = Object.entries({ limit: $('new-limit').value, mode: $('new-mode').value })
    .filter(([name, value]) => value !== shown[name]);
  answering('change-answer', async () =>
    edits.length ? (await api.change(shown.name, Object.fromEntries(edits))).message : 'Nothing to change.');
};

async function poll() {
  try {
    remember(await api.overview(), performance.now());
    show();
    put($('connection'), 'live', 'live');
    $('layout').className = '';
  } catch (error) {
    putOrHide($('notice'), error.message);
    put($('connection'), 'offline', 'failed');
    $('layout').className = 'stale';
  }
  setTimeout(poll, POLL_MS);
}

window.onhashchange = show;
put($('host'), location.host);
poll();
