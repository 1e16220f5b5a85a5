// The one key that is being watched.

const NO_LIMIT = 1e15;
const SOURCES = {
  override: 'with an override',
  'limit-from': 'its own plan, as the application looks it up',
  tier: 'that of its tier',
  limit: "the policy's",
  unknown: "the policy's. Its own cannot be looked up from here, and may differ",
};

// Spaces around a key may be part of it, or may have come with a paste.
async function withOrWithoutSpaces(subject, ask, isFound) {
  const exact = await ask(subject);
  const trimmed = subject.key?.trim();
  if (isFound(exact) || !trimmed || trimmed === subject.key) return { ...exact, subject };
  const other = await ask({ key: trimmed });
  return isFound(other) ? { ...other, subject: { key: trimmed } } : { ...exact, subject };
}

const watched = new Latest(({ policy, subject }) => withOrWithoutSpaces(subject, each => api.inspect(policy, each), reading => reading.seen));
const elsewhere = new Latest(subject => api.search(subject));
let watchedText;
let wantsView = false;

const isRefused = ({ mode, retryAfter, remaining, usage }) => mode === 'enforce' && Boolean(usage.closedUntil || (remaining !== undefined && retryAfter !== 0));

function verdictOf({ mode, remaining, retryAfter, usage }) {
  if (usage.closedUntil) return [`Closed ${until(usage.closedUntil)}`, 'refused'];
  if (remaining === undefined) return ['Unlimited', 'admitted'];
  const left = `${whole.format(remaining)} remaining`;
  if (retryAfter === 0) return [remaining ? left : 'Past its quota, and still admitted', 'admitted'];
  if (mode !== 'enforce') return [`${left}, would refuse the next call`, 'shadow'];
  return [retryAfter === undefined ? 'No call can pass' : `${left}, next call in ${duration(retryAfter)}`, 'refused'];
}

// Java knows some names of zones that a browser does not.
function formatIn(timeZone, options, locale) {
  try {
    return new Intl.DateTimeFormat(locale, { ...options, timeZone });
  } catch {
    return new Intl.DateTimeFormat(locale, options);
  }
}

function usedOf({ window, used, limit, resetAfter, overage, periodEnd, zone }) {
  const turn = periodEnd && formatIn(zone, { dateStyle: 'medium', timeStyle: 'short' });
  return `${whole.format(used)} of ${limit > NO_LIMIT ? 'any number' : whole.format(limit)}${
    overage ? `, ${whole.format(overage)} overage` : ''}${
    window === 'concurrent' ? ' in flight'
      : turn ? `, turns on ${turn.format(new Date(periodEnd))} (${turn.resolvedOptions().timeZone})`
      : used ? `, empty in ${duration(resetAfter)}` : ''}`;
}

function unseenHint({ label }) {
  const plain = text => text.trim().toLowerCase();
  const similar = [...report.fleet.mostRefused, ...report.closed.items, ...report.overrides.items].find(item => plain(item.label) === plain(label));
  return `Nothing is counted for this key, or no longer. ${similar ? `Did you mean "${similar.label}"?` : 'Check its spelling and letter case.'}`;
}

function showReading() {
  const reading = watched.error ? undefined : watched.value;
  putOrHide($('reading-error'), watched.error?.message);
  show($('reading'), reading);
  if (reading) showUsage(reading);
  if (wantsView && (reading || watched.error)) {
    wantsView = false;
    (reading ? $('reading-text') : $('reading-error')).scrollIntoView({ block: 'nearest' });
    $('key-card').scrollIntoView({ block: 'nearest' });
  }
}

function showUsage(reading) {
  const unseen = !reading.seen && !days.value?.items.length;
  const others = Object.values(elsewhere.value?.policies ?? {}).filter(other => other.name !== reading.name && isRefused(other));
  put($('reading-label'), reading.label);
  put($('reading-text'), ...unseen ? ['Never seen', 'warning'] : verdictOf(reading));
  putOrHide($('unseen'), unseen && unseenHint(reading));
  putOrHide($('elsewhere'), others.length && `It is refused under another policy: ${others.map(other => other.name).join(', ')}.`);
  put($('reading-source'), `Its limit is ${reading.keyLimit}: ${SOURCES[reading.limitSource]}.`);
  fill($('rates'), 'rate-row', reading.usage.rates, rate => rate.window, (part, rate) => {
    put(part('.window'), rate.window);
    put(part('.used'), usedOf(rate));
    putShare(part('i'), rate.limit ? rate.used / rate.limit : 1);
    show(part('button'), rate.used && rate.window !== 'concurrent');
    part('button').setAttribute('aria-label', `Reset the window ${rate.window}`);
    part('button').onclick = once(() => actOnWatched(subject => resetWindows(reading, subject, [rate])));
  });
  showOverrides('key-overrides', 'key-answer', reading.keyOverrides, item => ({ name: item.limit, count: 'override', open: () => $('override-limit').focus() }));
  show($('resume'), reading.usage.closedUntil);
  showAccount(reading);
}

function stopWatching() {
  watchedText = undefined;
  $('key-actions').querySelectorAll('input').forEach(input => { input.value = ''; });
  if (answer?.node === $('key-answer')) clearAnswer();
}

function watch(text, scrolls = true) {
  if (text !== watchedText) stopWatching();
  $('key').value = watchedText = text;
  wantsView = scrolls;
  return refresh();
}

$('key').oninput = () => {
  stopWatching();
  refresh();
};
$('inspect').onsubmit = () => watch(watchedText ?? $('key').value);

