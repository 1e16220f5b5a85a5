// The lists of keys, and the one key that is being watched.

const SOURCES = {
  override: 'from an override',
  'limit-from': 'from limit-from',
  tier: 'from its tier',
  limit: 'from the policy',
  unknown: 'from the policy. Its own limit cannot be looked up from here, and may differ',
};

// The policy, the key or label, and the latest reading. Only what stands in the box is watched.
let watched = null;

// A label that hides all or part of its key ends in a digest. Any other label is the key itself.
const subjectOf = text => /(^\*\*\*.*|\.\.\.) #[0-9a-f]+$/s.test(text) ? { label: text } : { key: text };
const subjectInBox = () => watched?.subject ?? subjectOf($('key').value.trim());

function showKeyLists(policy) {
  const { name, mostRefused, closed, overrides } = policy;
  const shadow = policy.mode === 'shadow';
  const origin = item => joined(item.until ? until(item.until) : 'until removed', item.by && `by ${item.by}`, item.note);
  put($('most-refused-title'), shadow ? 'Keys that it would refuse most' : 'Most refused keys');
  putOrHide($('nobody'), !mostRefused.length && (shadow ? 'It would refuse nobody.' : 'Nobody has been refused.'));
  $('most-refused').className = `keys ${shadow ? 'shadow' : 'refused'}`;
  showKeys('most-refused', mostRefused, 'Reset', subject => api.reset(name, subject),
    key => ({ count: whole.format(key.refusals), share: key.refusals / mostRefused[0].refusals }));
  showKeys('closed', closed.items, 'Resume', subject => api.change(name, { ...subject, pause: 'off' }),
    item => ({ count: item.cause, about: origin(item) }));
  showKeys('overrides', overrides.items, 'Remove', subject => api.change(name, { ...subject, limit: 'default' }),
    item => ({ count: item.limit, about: origin(item) }));
  for (const [id, { count, items }] of Object.entries({ closed, overrides })) {
    $(id).parentElement.hidden = !count;
    put($(`${id}-count`), count > items.length ? `the first ${items.length} of ${whole.format(count)}` : whole.format(count));
  }
}

function showKeys(id, items, verb, action, describe) {
  fill($(id), 'key-row', items, item => item.label, (part, item) => {
    const { count, about = '', share = 0 } = describe(item);
    put(part('.key'), item.label);
    put(part('.count'), count);
    put(part('.about'), about);
    put(part('.action'), verb);
    part('i').style.width = `${100 * share}%`;
    part('.open').setAttribute('aria-current', item.label === watched?.reading?.label);
    part('.open').onclick = () => {
      $('key').value = item.label;
      watch(subjectOf(item.label));
    };
    part('.action').setAttribute('aria-label', `${verb} ${item.label}`);
    part('.action').onclick = once(() => perform('list-answer', () => action(subjectOf(item.label))));
  });
}

function verdictOf({ mode, remaining, retryAfter, usage }) {
  if (usage.closedUntil) return [`Closed ${until(usage.closedUntil)}`, 'refused'];
  if (remaining === undefined) return ['Unlimited', 'admitted'];
  const left = `${whole.format(remaining)} remaining`;
  if (retryAfter === 0) return [left, 'admitted'];
  if (mode !== 'enforce') return [`${left}, would refuse the next call`, 'shadow'];
  return [retryAfter === undefined ? 'No call can pass' : `${left}, next call in ${duration(retryAfter)}`, 'refused'];
}

function showReading() {
  const reading = watched?.reading;
  $('reading').hidden = !reading;
  if (!reading) return;
  put($('reading-label'), reading.label);
  put($('reading-text'), ...verdictOf(reading));
  put($('reading-source'), `${reading.keyLimit}, ${SOURCES[reading.limitSource]}.`);
  fill($('rates'), 'rate-row', reading.usage.rates, rate => rate.window, (part, { window, used, limit, resetAfter }) => {
    const clears = window === 'concurrent' ? ' in flight' : used ? `, empty in ${duration(resetAfter)}` : '';
    put(part('.window'), window);
    put(part('.used'), `${whole.format(used)} of ${whole.format(limit)}${clears}`);
    putShare(part('i'), limit ? used / limit : 1);
  });
  $('resume').hidden = !reading.usage.closedUntil;
  $('clear-override').hidden = reading.limitSource !== 'override';
}

function stopWatching() {
  watched = null;
  for (const id of ['note', 'override-limit', 'override-duration', 'pause-duration']) $(id).value = '';
  put($('key-answer'), '');
  showReading();
}

function watch(subject) {
  stopWatching();
  watched = { policy: chosen.name, subject, asked: 0 };
  readWatchedKey();
}

// An answer is dropped if another key was chosen, or a newer reading asked for, in the meantime.
async function readWatchedKey() {
  const key = watched;
  if (!key) return;
  const turn = ++key.asked;
  const outcome = await api.inspect(key.policy, key.subject).then(reading => ({ reading }), error => ({ error }));
  if (key !== watched || turn < key.answered) return;
  if (outcome.error && !$('key-answer').textContent) put($('key-answer'), outcome.error.message, 'answer failed');
  if (outcome.reading && key.error?.message === $('key-answer').textContent) put($('key-answer'), '');
  Object.assign(key, { reading: null, error: null, answered: turn }, outcome);
  if (outcome.error?.status === 400) watched = null;
  showReading();
  if (chosen) showKeyLists(chosen);
}

function withNote(subject) {
  const note = $('note').value.trim();
  return note ? { ...subject, note } : subject;
}

function changeKey(fields) {
  const [policy, body] = [watched.policy, { ...withNote(watched.subject), ...fields }];
  perform('key-answer', () => api.change(policy, body));
}

// Takes a field's text away, so that submitting twice sends it once.
function take(id) {
  const text = $(id).value.trim();
  $(id).value = '';
  return text || undefined;
}

$('key').oninput = stopWatching;
$('inspect').onsubmit = () => watch(subjectInBox());
$('override').onsubmit = () => changeKey({ limit: take('override-limit') ?? '', duration: $('override-duration').value.trim() || undefined });
$('pause').onsubmit = () => changeKey({ pause: take('pause-duration') ?? '' });
$('resume').onclick = once(() => changeKey({ pause: 'off' }));
$('clear-override').onclick = once(() => changeKey({ limit: 'default' }));
$('reset').onclick = once(() => {
  if (!$('inspect').reportValidity()) return;
  const [policy, subject] = [chosen.name, subjectInBox()];
  if (!watched) watch(subject);
  const query = withNote(subject);
  perform('key-answer', () => api.reset(policy, query));
});

