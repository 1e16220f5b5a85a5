// The list of policies, and the figures of the chosen one.

const TRAFFIC = ['admitted', 'shadow', 'refused'];

const routeOf = policy => policy.appliesTo.join(' · ') || 'applied by code';

// In a fleet, a change to the configured value matters too: it hides the fleet's next change.
const isChanged = policy => Boolean(policy.configured ?? (policy.store.type === 'redis' && policy.changes));

function stateOf(policy) {
  const latest = samplesOf(policy).at(-1);
  if (!policy.store.available) return ['store down', 'failed'];
  if (policy.mode === 'shadow') return [joined(policy.limit, latest?.shadow ? `would refuse ${perSecond(latest.shadow)}` : 'shadow'), 'shadow'];
  if (policy.mode === 'off') return [joined(policy.limit, 'off'), ''];
  return latest?.refused ? [joined(policy.limit, `${perSecond(latest.refused)} refused`), 'refused'] : [policy.limit, ''];
}

function showPolicies(policies, chosen) {
  fill($('policies'), 'policy-row', policies, policy => policy.name, (part, policy) => {
    const [state, tone] = stateOf(policy);
    part('a').href = `#${encodeURIComponent(policy.name)}`;
    part('a').title = policy.name;
    part('a').setAttribute('aria-current', policy === chosen);
    put(part('.name'), policy.name);
    put(part('.route'), routeOf(policy));
    put(part('.detail'), state, `detail ${tone}`);
    part('.mark').hidden = !isChanged(policy);
    drawSpark(part('.spark'), samplesOf(policy), TRAFFIC);
  });
}

function showTitle(policy) {
  const { store, settings, configured = policy, changes } = policy;
  const where = [changes?.fleet && 'the fleet', changes?.instance && 'this instance'].filter(Boolean).join(' and ');
  put($('name'), policy.name);
  put($('mode'), policy.mode, `tag ${policy.mode}`);
  put($('store'), store.type + (store.available ? '' : ' is down'), store.available ? 'tag' : 'tag failed');
  putOrHide($('changed'), isChanged(policy) && `changed live from ${configured.limit} (${configured.mode}) for ${where}`);
  $('restore').hidden = !isChanged(policy);
  put($('summary'), `${policy.limit} by ${settings.key} · ${routeOf(policy)}`);
  putOrHide($('trouble'), !store.available
    ? `Redis does not answer. on-store-failure: ${settings['on-store-failure']} has made ${whole.format(store.fallbacks)} decisions.`
    : samplesOf(policy).at(-1)?.overflow && 'The key table is full, so new keys share windows and may be refused early. Raise max-memory or max-keys.');
}

function showTraffic(policy) {
  const latest = samplesOf(policy).at(-1);
  const shadow = policy.mode === 'shadow';
  const refusals = shadow ? 'shadow' : 'refused';
  const causes = Object.entries(policy.rejections).filter(([reason, count]) => !shadow && count && reason !== 'limit');
  put($('admitted'), latest ? perSecond(latest.admitted) : '–');
  put($('admitted-total'), `${whole.format(policy.admissions)} in all`);
  $('refused-figure').className = refusals;
  put($('refused-title'), shadow ? 'Would refuse' : 'Refused');
  put($('refused'), latest ? perSecond(latest[refusals]) : '–');
  put($('refused-total'), joined(`${whole.format(shadow ? policy.shadowRejections : rejections(policy))} in all`,
    ...causes.map(([reason, count]) => `${whole.format(count)} ${reason}`)));
  put($('keys'), whole.format(policy.keys.live));
  put($('max-keys'), `room for ${compact.format(policy.keys.max)}`);
  put($('waiting'), whole.format(policy.queue.waiting));
  const { count, totalSeconds } = policy.waits;
  put($('waited'), count ? `${duration(totalSeconds / count)} on average` : 'nobody has waited');
  $('in-flight-figure').hidden = !policy.inFlight && !policy.limit.includes('concurrent');
  put($('in-flight'), whole.format(policy.inFlight));
  drawChart($('traffic-chart'), samplesOf(policy), TRAFFIC);
}

// Keys can have limits of their own, so a share is never turned back into a count.
function showFullness(policy) {
  for (const [rank, share] of Object.entries(policy.fullness)) {
    put($(rank), `${Number((share * 100).toFixed(1))}%`);
    putShare($(`${rank}-bar`), share);
  }
  for (const [name, value] of Object.entries(policy.queue)) put($(`queue-${name}`), whole.format(value));
  drawChart($('queue-chart'), samplesOf(policy), Object.keys(policy.queue));
}

function showSettings(policy) {
  const cells = Object.entries(policy.settings).flat();
  if (cells.join('') === $('settings').textContent) return;
  $('settings').replaceChildren(...cells.map((textContent, index) =>
    Object.assign(document.createElement(index % 2 ? 'dd' : 'dt'), { textContent })));
}

