// Polls the endpoint, follows the address bar, and shows what has come.

const POLL_MS = 1000;
const STALE_MS = 2500;
const SLOW_MS = 5000;

const listing = new Latest(() => api.overview().then(noteAnswerer));
const policyReport = new Latest(policy => api.policy(policy).then(noteAlive));
const answerers = [];

let overview;
let report; // Of the policy that the address names.
let answersAlternate = false;
let stale = false;
let staleTimer;

const failure = () => listing.error ?? policyReport.error;
const isLive = () => !failure() && !stale;

function noteAlive(value) {
  stale = false;
  clearTimeout(staleTimer);
  staleTimer = setTimeout(() => {
    stale = true;
    showAll();
  }, STALE_MS);
  return value;
}

// A restart brings a new instance, but only a load balancer brings an earlier one back.
function noteAnswerer(value) {
  const { id } = value.instances.find(instance => instance.self);
  answersAlternate ||= answerers.includes(id) && answerers.at(-1) !== id;
  if (!answerers.includes(id)) answerers.push(id);
  return noteAlive(value);
}

function nameInAddress() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

// Puts the questions that follow from the page as it stands, and says which are new.
function follow() {
  overview = listing.value;
  const policies = Object.values(overview?.policies ?? {});
  if (policies.length && !nameInAddress()) {
    const busiest = policies.reduce((most, policy) => lately(policy, 'rejections') > lately(most, 'rejections') ? policy : most);
    history.replaceState(null, '', `#${encodeURIComponent(busiest.name)}`);
  }
  const policy = policies.find(each => each.name === nameInAddress())?.name;
  const another = policyReport.follow(policy);
  if (another) leavePolicy();
  report = policyReport.value;
  const questions = [
    [past, () => report && { policy, last: spanName(), instance: chosenInstance() }],
    [watched, () => policy && watchedText !== undefined ? { policy, subject: subjectOf(watchedText) } : undefined],
    [elsewhere, () => watched.value?.subject],
    [days, () => daysQuestion(watched.value)],
    [found, () => searchedText],
  ];
  return [...another ? [policyReport] : [], ...questions.filter(([latest, question]) => latest.follow(question())).map(([latest]) => latest)];
}

function leavePolicy() {
  stopWatching();
  watchedText = keyToWatch;
  wantsView = keyToWatch !== undefined;
  keyToWatch = undefined;
  $('key').value = watchedText ?? '';
  $('change-note').value = '';
  $('new-scope').value = $('instance').value;
  moment = null;
  edited.clear();
  clearAnswer();
}

function noticeOf(policies) {
  if (!policies.length) return 'There are no policies yet. Add one under slidegate.policies, or annotate a method with @RateLimited.';
  if (!policies.some(policy => policy.name === nameInAddress())) return `There is no policy "${nameInAddress()}". Choose one from the list.`;
  return !overview.enabled && 'slidegate.enabled is false, so nothing is limited.';
}

function showConnection() {
  const state = failure() ? 'offline' : stale ? 'stale' : 'live';
  // What was said before may be untrue of the application that answers next.
  if (state === 'offline' && answer && !answer.error) clearAnswer();
  put($('connection'), state, { live: 'live', stale: 'warning', offline: 'failed' }[state]);
  $('layout').className = state === 'live' ? '' : 'stale';
}

function showAll() {
  const asked = follow();
  asked.forEach(latest => latest.refresh(0));
  if (!overview && !failure()) return;
  const policies = Object.values(overview?.policies ?? {});
  showConnection();
  putOrHide($('notice'), failure()?.message ?? noticeOf(policies));
  if (!overview) return;
  // In a frame, another site could lay its own buttons over ours.
  const writable = overview.writable && window.top === window;
  document.title = joined(nameInAddress(), 'Slidegate', location.host);
  document.body.classList.toggle('read-only', !writable);
  $('access').hidden = $('read-only').hidden = writable;
  putOrHide($('disk'), overview.diskError);
  show($('layout'), policies.length);
  show($('policy'), report);
  showInstanceChoice();
  showPolicies(policies);
  if (asked.includes(policyReport)) $('policies').querySelector('[aria-current=true]')?.scrollIntoView({ block: 'nearest' });
  showFound();
  if (!report) return;
  show($('export-card'), report.settings.history);
  [showHistory, showTitle, showChanges, showTraffic, showKeyLists, showShares, showReading, showFullness, showChangeForm, showSettings, showInstances, showAudit, showAnswer]
    .forEach(part => part());
}

// Asks again for whatever is older than it may be or, with an age of 0, for everything. It waits
// for the answers that a write's own is shown beside.
function refresh(ageMs) {
  showAll();
  // A search asks every policy.
  const searchMs = SLOW_MS * Math.ceil(Object.keys(overview?.policies ?? {}).length / 50 || 1);
  [[found, searchMs], [elsewhere, searchMs], [days, SLOW_MS], [past, span().ageMs]].forEach(([latest, own]) => latest.refresh(ageMs ?? own));
  return Promise.all([[listing, (report ? 2.5 : 0.5) * POLL_MS], [policyReport, POLL_MS / 2], [watched, POLL_MS / 2]]
    .map(([latest, own]) => latest.refresh(ageMs ?? own)));
}

document.addEventListener('submit', event => event.preventDefault());
window.onhashchange = showAll;
put($('host'), location.host);
put($('zone'), `Times are in ${timeOfDay.resolvedOptions().timeZone}. Totals "in all" run from each live instance's start.`);
listing.follow('all');
refresh();
setInterval(() => document.hidden || refresh(), POLL_MS);
