// What an operator does to a key.

function keyState() {
  const reading = watched.error ? undefined : watched.value;
  const credits = reading?.usage.credits;
  return reading && `Now: ${joined(verdictOf(reading)[0], reading.keyLimit, credits !== undefined && `a balance of ${whole.format(credits)}`)}.`;
}

// The key is watched from then on, so that the effect shows.
function actOnKey(answerId, label, action) {
  if (label === watched.value?.label) return actOnWatched(action, [], answerId);
  watch(label, false);
  return perform(answerId, () => action(subjectOf(label)), { state: keyState });
}

function actOnWatched(action, fields = [], answerId = 'key-answer') {
  const subject = { ...watched.value.subject, note: $('note').value.trim() || undefined };
  return perform(answerId, () => action(subject), { fields: [...fields, $('note')], state: keyState });
}

function changeKey(fields, form) {
  const policy = report.name;
  return actOnWatched(subject => api.change(policy, { ...subject, ...fields }), form && [...form.querySelectorAll('input')]);
}

const lossOf = rate => `The ${whole.format(rate.used)} counted in its ${rate.periodEnd ? rate.window : `window ${rate.window}`} will be forgotten.`;

// A rolling window would soon be empty anyway. A quota's count is gone for good.
async function resetWindows(reading, subject, rates) {
  if (rates.some(rate => rate.periodEnd) && !await confirmed(`Reset the quota of ${reading.label}?`, rates.map(lossOf), 'Reset')) return '';
  const messages = [];
  for (const { window } of rates) messages.push(await api.reset(reading.name, { ...subject, window }));
  return messages.join(' ');
}

async function resetEverything(reading, subject) {
  const { rates, closedUntil } = reading.usage;
  const losses = [
    ...rates.filter(rate => rate.used && rate.window !== 'concurrent').map(lossOf),
    ...closedUntil ? [`Its pause or ban, ${until(closedUntil)}, will be lifted.`] : [],
    ...reading.limitSource === 'unknown' ? ['Its own limit cannot be looked up from here. Any other window or quota of it will be forgotten too.'] : [],
  ];
  return !losses.length || await confirmed(`Reset everything of ${reading.label}?`, losses, 'Reset everything') ? api.reset(reading.name, subject) : '';
}

// Frees the window that refuses. A costly call is refused before any is full, by the fullest.
async function freeKey(policy, subject) {
  const reading = await api.inspect(policy, subject);
  const used = reading.usage.rates.filter(rate => rate.used && rate.window !== 'concurrent');
  const rolling = used.filter(rate => !rate.periodEnd).sort((one, other) => other.used / other.limit - one.used / one.limit);
  const spent = reading.retryAfter === 0 ? [] : used.filter(rate => rate.periodEnd && !rate.remaining);
  const refusing = [rolling.filter(rate => !rate.remaining), spent, rolling.slice(0, 1)].find(rates => rates.length);
  if (refusing) return resetWindows(reading, subject, refusing);
  if (reading.limitSource === 'unknown') return resetEverything(reading, subject);
  return `No window refuses this key now, so nothing was reset.${reading.usage.closedUntil ? ' It is paused or banned, which Resume lifts.' : ''}`;
}

// A date, an instant and "period" are ends. Anything else is taken for a length of time.
function endIn(id) {
  const text = $(id).value.trim();
  return !text ? {} : /^(\d{4}-|period$)/i.test(text) ? { until: text } : { duration: text };
}

onSubmit('override', () => changeKey({ limit: $('override-limit').value, ...endIn('override-end') }, $('override')));
onSubmit('pause', () => changeKey({ pause: 'on', ...endIn('pause-end') }, $('pause')));
onSubmit('top-up', () => changeKey({ credits: $('top-up-credits').value, id: $('top-up-id').value }, $('top-up')));
$('resume').onclick = once(() => changeKey({ pause: 'off' }));
$('reset').onclick = once(() => {
  const reading = watched.value;
  actOnWatched(subject => resetEverything(reading, subject));
});

