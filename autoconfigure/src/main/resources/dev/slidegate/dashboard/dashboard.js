// Polls the endpoint, follows the address bar, and runs the operator's writes one after another.

const POLL_MS = 1000;

let overview = null;
let chosen = null; // The last report of the policy that the address names.
let asked = 0;
let answered = 0;
let staleTimer;
let writes = Promise.resolve();
let unfinishedWrites = 0;

const isWriting = () => unfinishedWrites > 0;

function nameInAddress() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

function choose(policies) {
  if (policies.length && !nameInAddress()) {
    const busiest = policies.reduce((most, policy) => rejections(policy) > rejections(most) ? policy : most);
    history.replaceState(null, '', `#${encodeURIComponent(busiest.name)}`);
  }
  const previous = chosen;
  chosen = policies.find(policy => policy.name === nameInAddress());
  if (previous?.name === chosen?.name) return false;
  $('key').value = '';
  $('new-scope').value = 'instance';
  stopWatching();
  forgetEdits();
  clearAnswers();
  return true;
}

function show() {
  if (!overview) return;
  const policies = Object.values(overview.policies);
  const another = choose(policies);
  // In a frame, another site could lay its own buttons over ours.
  const writable = overview.writable && window.top === window;
  putOrHide($('notice'), !policies.length ? 'There are no policies yet. Add one under slidegate.policies, or annotate a method with @RateLimited.'
    : !chosen ? `There is no policy "${nameInAddress()}". Choose one from the list.`
    : !overview.enabled && 'slidegate.enabled is false, so nothing is limited.');
  document.body.classList.toggle('read-only', !writable);
  $('access').hidden = $('read-only').hidden = writable;
  $('layout').hidden = !policies.length;
  $('policy').hidden = !chosen;
  showPolicies(policies, chosen);
  if (!chosen) return;
  if (another) $('policies').querySelector('[aria-current=true]').scrollIntoView({ block: 'nearest' });
  [showTitle, showTraffic, showKeyLists, showFullness, showChangeForm, showSettings].forEach(part => part(chosen));
}

function showConnection(state) {
  put($('connection'), state, { live: 'live', stale: 'warning', offline: 'failed' }[state]);
  $('layout').className = state === 'live' ? '' : 'stale';
}

// An answer that a newer one has overtaken is dropped.
async function refresh() {
  const turn = ++asked;
  const outcome = await api.overview().then(next => ({ next }), error => ({ error }));
  if (turn < answered) return;
  answered = turn;
  clearTimeout(staleTimer);
  if (outcome.error) {
    // What was said before may be untrue of the application that answers next.
    if ($('connection').textContent !== 'offline' && !isWriting()) clearAnswers();
    breakHistories();
    putOrHide($('notice'), outcome.error.message);
    showConnection('offline');
    return;
  }
  overview = outcome.next;
  Object.values(overview.policies).forEach(policy => remember(policy, performance.now()));
  staleTimer = setTimeout(() => showConnection('stale'), STALE_MS);
  showConnection('live');
  show();
  readWatchedKey();
}

// Runs a write after those before it, and shows its answer once the page shows its effect.
function perform(answerId, action) {
  const policy = chosen.name;
  unfinishedWrites++;
  clearAnswers();
  writes = writes.then(async () => {
    const answer = await action().then(message => [message, 'answer'], error => [error.message, 'answer failed']);
    await refresh();
    unfinishedWrites--;
    if (policy !== chosen?.name) return;
    put($(answerId), ...answer);
    showChangeForm(chosen);
  });
}

async function poll() {
  await refresh().finally(() => setTimeout(poll, POLL_MS));
}

document.addEventListener('submit', event => event.preventDefault());
window.onhashchange = show;
put($('host'), location.host);
poll();
