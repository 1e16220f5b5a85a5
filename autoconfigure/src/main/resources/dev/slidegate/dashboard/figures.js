// The chosen policy's figures: the fleet's, or those of the chosen instance.

const isShared = () => report.store.type !== 'memory';
const rejectionsOf = figures => sum(Object.values(figures.rejections));

// Undefined for the whole fleet, and for a policy in memory, which has no other.
const chosenInstance = () => report && isShared() && $('instance').value || undefined;

function nameOfInstance(id) {
  const host = overview.instances.find(instance => instance.id === id)?.host;
  return host ? `${host} (${id})` : id;
}

// The limit and mode of the fleet or of one instance, whichever instance has answered.
function settingsFor(instance) {
  const { limit, mode, configured = { limit, mode }, changes, fleet } = report;
  return isShared() ? { ...configured, ...changes?.fleet, ...fleet.instances[instance]?.change } : { limit, mode };
}

function shownInstances() {
  const { instances } = report.fleet;
  return chosenInstance() ? [instances[chosenInstance()]].filter(Boolean) : Object.values(instances);
}

const total = value => sum(shownInstances(), value);

function troubleOf() {
  const { store, settings } = report;
  if (!store.available) {
    return `${store.type === 'redis' ? 'Redis' : 'The database'} does not answer, so the figures of other instances are missing or old. `
      + `on-store-failure: ${settings['on-store-failure']} has made ${counted(store.fallbacks, 'decision')} on the instance that answered.`;
  }
  if (!isShared() && answersAlternate) return "Several instances answer at this address, and each counts this policy by itself. Open one instance's own address.";
  return points.slice(-2).some(point => figure(point, 'overflows'))
    && 'The key table is full, so new keys share windows and may be refused early. Raise max-memory or max-keys.';
}

function showTitle() {
  const { name, store, settings } = report;
  const { limit, mode } = settingsFor(chosenInstance());
  put($('name'), name);
  put($('mode'), mode, `tag ${mode}`);
  put($('store'), store.type + (store.available ? '' : ' is down'), store.available ? 'tag' : 'tag failed');
  put($('summary'), `${limit} by ${settings.key} · ${routeOf(report)}`);
  putOrHide($('trouble'), troubleOf());
}

function showTraffic() {
  const { limit, mode } = settingsFor(chosenInstance());
  const shadow = mode === 'shadow';
  const inSpan = series => past.value ? whole.format(sum(points, point => figure(point, series))) : '–';
  const causes = Object.keys(report.fleet.rejections).map(reason => [reason, total(each => each.rejections[reason])])
    .filter(([reason, count]) => !shadow && count && reason !== 'limit');
  put($('admitted'), inSpan('admissions'));
  put($('admitted-total'), `in ${span().name} · ${whole.format(total(each => each.admissions))} in all`);
  $('refused-figure').className = shadow ? 'shadow' : 'refused';
  put($('refused-title'), shadow ? 'Would refuse' : 'Refused');
  put($('refused'), inSpan(shadow ? 'shadow-rejections' : 'rejections'));
  put($('refused-total'), joined(`${whole.format(total(shadow ? each => each.shadowRejections : rejectionsOf))} in all`,
    ...causes.map(([reason, count]) => `${whole.format(count)} ${reason}`)));
  put($('keys'), whole.format(total(each => each.keys)));
  put($('max-keys'), shownInstances().length > 1 ? 'added up over the instances' : isShared() ? 'on this instance' : `room for ${compact.format(report.keys.max)}`);
  put($('waiting'), whole.format(total(each => each.queue.waiting)));
  const waits = total(each => each.waits.count);
  put($('waited'), waits ? `${duration(total(each => each.waits.totalSeconds) / waits)} on average` : 'nobody has waited');
  show($('in-flight-figure'), total(each => each.inFlight) || limit.includes('concurrent'));
  put($('in-flight'), whole.format(total(each => each.inFlight)));
  const found = total(each => each.concurrencyLimit ?? 0);
  put($('places'), found ? `the limit has found ${whole.format(found)}` : 'calls that hold a place');
}

// Keys can have limits of their own, so a share is never turned back into a count.
function showFullness() {
  put($('fullness-of'), isShared() ? 'of its limit, the most that a key used on one instance' : 'how much of its limit a key uses');
  for (const rank of ['median', 'p99', 'max']) {
    const share = Math.max(0, ...shownInstances().map(each => each.fullness[rank]));
    put($(rank), `${Number((share * 100).toFixed(1))}%`);
    putShare($(`${rank}-bar`), share);
  }
  for (const name of ['length', 'waiting']) put($(`queue-${name}`), whole.format(total(each => each.queue[name])));
}

function showInstanceChoice() {
  const { instances } = overview;
  putOptions($('instance'), [['', `All ${counted(instances.length, 'instance')}`], ...instances.map(({ id }) => [id, nameOfInstance(id)])]);
  show($('instance'), instances.length > 1 && (!report || isShared()));
}

function showInstances() {
  const listed = overview.instances.filter(({ id }) => report.fleet.instances[id]);
  show($('instances-card'), isShared());
  showRows('instances', listed, ({ id }) => id, ({ id, pid, started }) => {
    const own = report.fleet.instances[id];
    const { limit = own.limit, mode = own.mode } = own.limit ? {} : settingsFor(id);
    return {
      name: nameOfInstance(id),
      count: joined(`${whole.format(own.admissions)} admitted`, rejectionsOf(own) && `${whole.format(rejectionsOf(own))} refused`),
      about: joined(`${limit} (${mode})`, `process ${pid}`, `since ${when(started)}`, own.fallbacks && `${counted(own.fallbacks, 'decision')} without the store`),
      current: id === chosenInstance(),
      open() {
        $('instance').value = id === chosenInstance() ? '' : id;
        $('instance').onchange();
        $('name').scrollIntoView({ block: 'nearest' });
      },
    };
  });
}

function showSettings() {
  const cells = Object.entries(report.settings).flat();
  if (cells.join('') === $('settings').textContent) return;
  $('settings').replaceChildren(...cells.map((textContent, index) =>
    Object.assign(document.createElement(index % 2 ? 'dd' : 'dt'), { textContent })));
}

$('instance').onchange = () => {
  $('new-scope').value = $('instance').value;
  edited.clear();
  refresh();
};

