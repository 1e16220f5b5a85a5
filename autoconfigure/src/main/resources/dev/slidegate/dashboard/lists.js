// Lists of keys and of writes.

const RESULTS = { 'not-done': ['Not done: ', 'failed'], 'not-known': ['Not known: ', 'warning'] };

// A label that hides all or part of its key ends in a digest. Any other label is the key itself.
const subjectOf = text => /(^\*\*\*.*|\.\.\.) #[0-9a-f]+$/s.test(text.trim()) ? { label: text.trimEnd().replace(/^\s+(?=\*\*\*)/, '') } : { key: text };
const refusedIdentity = key => `${key.shadow} ${key.label}`;
const originOf = item => joined(item.until ? until(item.until) : 'until removed', item.by && `by ${item.by}`, item.note);

// A row opens something, and may have an action beside it.
function showRows(id, items, identity, describe) {
  fill($(id), 'key-row', items, identity, (part, item) => {
    const { name, count = '', tone = '', about = '', share = 0, current = false, open, verb, act } = describe(item);
    put(part('.key'), name);
    put(part('.count'), count, `count ${tone}`);
    put(part('.about'), about);
    part('i').style.width = percent(share);
    part('i').className = tone;
    part('.open').setAttribute('aria-current', current);
    part('.open').onclick = open;
    putOrHide(part('.action'), verb);
    part('.action').setAttribute('aria-label', `${verb} ${name}`);
    part('.action').onclick = once(act);
  });
}

const keyRow = ({ label }) => ({ name: label, current: label === watched.value?.label, open: () => watch(label) });

function showRefused(id, keys, action = () => ({})) {
  const told = keys.some(key => key.shadow) && (id !== 'most-refused' || keys.some(key => !key.shadow));
  showRows(id, keys, refusedIdentity, key => ({
    ...keyRow(key),
    count: `${told && key.shadow ? 'would refuse ' : ''}${whole.format(key.refusals)}`,
    tone: key.shadow ? 'shadow' : '',
    share: key.refusals / keys[0].refusals,
    ...action(key),
  }));
}

function showOverrides(id, answerId, items, row) {
  const policy = report.name;
  showRows(id, items, item => `${item.windows} ${item.label}`, item => ({
    about: originOf(item),
    verb: 'Remove',
    ...row(item),
    act: () => actOnKey(answerId, item.label, subject => api.change(policy, { ...subject, limit: 'default', window: item.windows.join() })),
  }));
}

function showKeyLists() {
  const { name, closed, overrides, fleet } = report;
  const { mostRefused = [] } = chosenInstance() ? fleet.instances[chosenInstance()] ?? {} : fleet;
  const shadow = settingsFor(chosenInstance()).mode === 'shadow';
  put($('most-refused-title'), shadow ? 'Keys that it would refuse most' : 'Most refused keys');
  putOrHide($('nobody'), !mostRefused.length && (shadow ? 'It would refuse nobody.' : 'Nobody has been refused.'));
  $('most-refused').className = `keys ${shadow ? 'shadow' : 'refused'}`;
  showRefused('most-refused', mostRefused, key => ({ verb: 'Reset', act: () => actOnKey('list-answer', key.label, subject => freeKey(name, subject)) }));
  showRows('closed', closed.items, item => item.label, item => ({
    ...keyRow(item),
    count: item.cause,
    about: originOf(item),
    verb: 'Resume',
    act: () => actOnKey('list-answer', item.label, subject => api.change(name, { ...subject, pause: 'off' })),
  }));
  showOverrides('overrides', 'list-answer', overrides.items, item => ({ ...keyRow(item), count: item.limit }));
  for (const [id, { count, items }] of Object.entries({ closed, overrides })) {
    show($(id).parentElement, count);
    put($(`${id}-count`), count > items.length ? `the first ${items.length} of ${whole.format(count)}` : whole.format(count));
  }
}

function showShares() {
  const { shares = [] } = chosenInstance() ? report.fleet.instances[chosenInstance()] ?? {} : report.fleet;
  const severalKeys = shares.some(each => each.key !== 'global');
  show($('share-list'), shares.length);
  showRows('shares', shares, each => JSON.stringify([each.key, each.share, each.window]), ({ key, share, weight, window, held, limit }) => ({
    name: share,
    count: `${whole.format(held)} of ${whole.format(limit)} ${window === 'concurrent' ? 'places' : `in ${window}`}`,
    about: joined(severalKeys && `of the key ${key}`, weight > 1 && `weight ${weight}`),
    share: Math.min(1, held / limit),
    open: () => watch(key),
  }));
}

function showWrites(list, entries) {
  // Counted from the oldest, an entry keeps its row while newer ones come.
  const numbered = entries.map((entry, index) => ({ ...entry, number: entries.length - index }));
  if (list.shown === JSON.stringify(entries)) return;
  list.shown = JSON.stringify(entries);
  fill(list, 'write-row', numbered, entry => entry.number, (part, { at, what, result, by, note }) => {
    const [prefix, tone] = RESULTS[result] ?? ['', ''];
    put(part('time'), when(at));
    put(part('.what'), prefix + localised(what), `what ${tone}`);
    put(part('.about'), joined(by && `by ${by}`, note));
  });
}

function showAudit() {
  put($('audit-count'), report.audit.length ? counted(report.audit.length, 'write') : 'nothing has been changed');
  showWrites($('audit'), report.audit);
}

