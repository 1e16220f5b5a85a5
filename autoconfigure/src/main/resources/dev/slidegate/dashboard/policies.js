// The list of policies.

const LISTED_POLICIES = 60;
const FILTER_FROM = 16;
const TRAFFIC = ['admissions', 'shadow-rejections', 'rejections'];

const routeOf = policy => policy.appliesTo.join(' · ') || 'applied by code';
const lately = (policy, series) => sum(policy.lately[series] ?? []);

function stateOf(policy) {
  const [refused, shadow] = [lately(policy, 'rejections'), lately(policy, 'shadow-rejections')];
  if (!policy.available) return ['store down', 'failed'];
  if (policy.mode === 'shadow') return [joined(policy.limit, shadow ? `would refuse ${compact.format(shadow)}` : 'shadow'), 'shadow'];
  if (policy.mode === 'off') return [joined(policy.limit, 'off'), ''];
  return refused ? [joined(policy.limit, `${compact.format(refused)} refused lately`), 'refused'] : [policy.limit, ''];
}

// Of too many to list, the chosen one and those that have refused lately come first.
function showPolicies(policies) {
  const filter = $('filter').value.trim().toLowerCase();
  const matching = policies.filter(policy => `${policy.name} ${routeOf(policy)}`.toLowerCase().includes(filter));
  const rank = policy => lately(policy, 'rejections') ? 0 : policy.name === nameInAddress() ? 1 : 2;
  const listed = matching.length > LISTED_POLICIES ? matching.sort((one, other) => rank(one) - rank(other)).slice(0, LISTED_POLICIES) : matching;
  show($('filter'), policies.length >= FILTER_FROM);
  putOrHide($('more-policies'), listed.length < policies.length && `${listed.length} of ${whole.format(policies.length)} policies`);
  fill($('policies'), 'policy-row', listed, policy => policy.name, (part, policy) => {
    const [state, tone] = stateOf(policy);
    part('a').href = `#${encodeURIComponent(policy.name)}`;
    part('a').title = policy.name;
    part('a').setAttribute('aria-current', policy.name === nameInAddress());
    put(part('.name'), policy.name);
    put(part('.route'), routeOf(policy));
    put(part('.detail'), state, `detail ${tone}`);
    part('.mark').hidden = !policy.changed;
    // The newest half minute is not over, and would look like a drop.
    const spark = (Object.values(policy.lately)[0] ?? []).slice(0, -1)
      .map((_, index) => ({ figures: Object.fromEntries(TRAFFIC.map(name => [name, policy.lately[name]?.[index]])) }));
    drawSpark(part('.spark'), spark, TRAFFIC);
  });
}

$('filter').oninput = () => showAll();

