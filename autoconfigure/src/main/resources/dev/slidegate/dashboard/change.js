// A policy's live changes, and the form that makes them. It sends only what was edited, so as not
// to undo another operator's change.

const FIELDS = ['limit', 'mode'];
const edited = new Set();

// An empty instance is the fleet, or for a policy in memory the one that answers.
const scopeOf = instance => !isShared() ? {} : instance ? { instance } : { scope: 'fleet' };
const whereOf = instance => !isShared() ? 'this instance' : instance ? nameOfInstance(instance) : 'the fleet';

function liveChanges() {
  const { changes, fleet } = report;
  const byInstance = isShared()
    ? [['', changes?.fleet], ...Object.entries(fleet.instances).map(([id, own]) => [id, own.change])]
    : [['', changes?.instance]];
  return byInstance.flatMap(([instance, change]) => Object.entries(change ?? {}).map(([field, value]) => ({ instance, field, value })));
}

function showChanges() {
  const configured = report.configured ?? report;
  fill($('changes'), 'change-row', liveChanges(), change => `${change.instance} ${change.field}`, (part, { instance, field, value }) => {
    const text = `${field} ${value} for ${whereOf(instance)}`;
    put(part('.tag'), `${text}, in place of ${(instance ? settingsFor() : configured)[field]}`);
    part('button').setAttribute('aria-label', `Undo ${text}`);
    part('button').onclick = once(() => changePolicy('undo-answer', instance, { [field]: 'default' }));
  });
}

function showChangeForm() {
  const instances = Object.keys(report.fleet.instances);
  putOptions($('new-scope'), [['', 'the fleet'], ...isShared() ? instances.map(id => [id, nameOfInstance(id)]) : []]);
  show($('scope-field'), isShared());
  const instance = $('new-scope').value;
  put($('reach'), isShared() && !instance ? 'every instance, until a deploy changes it' : `${whereOf(instance)}, until it restarts`);
  if (isWriting()) return;
  const now = settingsFor(instance);
  FIELDS.filter(field => !edited.has(field) && $(`new-${field}`).value !== now[field]).forEach(field => { $(`new-${field}`).value = now[field]; });
}

// Asks first if more follows than the new limit says. `undone` hears if nothing was changed.
function changePolicy(answerId, instance, values, { fields, undone = () => {} } = {}) {
  const [policy, scope, where] = [report.name, scopeOf(instance), whereOf(instance)];
  const hiding = liveChanges().filter(change => !instance && change.instance && values[change.field] && values[change.field] !== 'default')
    .map(change => `${whereOf(change.instance)} keeps its own ${change.field}, ${change.value}, until that is undone.`);
  const title = values.limit === 'default' ? `Undo the limit for ${where}?` : `Apply ${joined(values.limit, values.mode)} for ${where}?`;
  const state = () => `Now: ${settingsFor(instance).limit} (${settingsFor(instance).mode}) for ${where}.`;
  return perform(answerId, async () => {
    try {
      const warnings = [...values.limit === undefined ? [] : (await api.inspect(policy, { limit: values.limit, ...scope })).warnings, ...hiding];
      if (!warnings.length || await confirmed(title, warnings, values.limit === 'default' ? 'Undo' : 'Apply')) return await api.change(policy, { ...values, ...scope });
    } catch (error) {
      if (policy === report?.name) undone();
      throw error;
    }
    undone();
    return '';
  }, { fields, keep: [$('new-limit')], state });
}

for (const field of FIELDS) {
  $(`new-${field}`).oninput = $(`new-${field}`).onchange = event => {
    if (event.type === 'input' || field === 'mode') edited.add(field);
  };
}

$('new-scope').onchange = () => showAll();

$('change').onsubmit = () => {
  const fields = [...edited];
  if (!fields.length) {
    if (!isWriting() && !answer) giveAnswer('change-answer', { message: 'Nothing to change.' });
    return;
  }
  const values = Object.fromEntries(fields.map(field => [field, $(`new-${field}`).value]));
  edited.clear();
  changePolicy('change-answer', $('new-scope').value, { ...values, note: $('change-note').value.trim() || undefined },
    { fields: [$('new-limit'), $('change-note')], undone: () => fields.forEach(field => edited.add(field)) });
};

