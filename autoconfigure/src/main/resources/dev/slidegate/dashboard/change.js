// The form that changes a policy. It sends only what was edited, so as not to undo another
// operator's change.

const FIELDS = ['limit', 'mode'];
const edited = new Set();

function showChangeForm(policy) {
  const shared = policy.store.type === 'redis';
  $('new-scope').hidden = !shared;
  if (!shared) $('new-scope').value = 'instance';
  put($('reach'), $('new-scope').value === 'fleet' ? 'every instance, until a deploy changes it' : 'this instance, until it restarts');
  if (isWriting()) return;
  FIELDS.filter(field => !edited.has(field) && $(`new-${field}`).value !== policy[field])
    .forEach(field => { $(`new-${field}`).value = policy[field]; });
}

function forgetEdits() {
  edited.clear();
  $('warning').hidden = true;
}

// Sends the changes in turn, unless the limit that results has a window that would start empty.
function changePolicy(policy, limit, changes, keepEdits = () => {}) {
  const sendAll = async () => {
    const messages = [];
    for (const fields of changes) messages.push(await api.change(policy, fields));
    return messages.join(' ');
  };
  $('warning').hidden = true;
  perform('change-answer', async () => {
    try {
      const windows = limit === undefined ? [] : (await api.inspect(policy, { limit })).newWindows;
      if (!windows.length) return await sendAll();
      if (policy !== chosen?.name) return '';
      keepEdits();
      put($('warning-text'), `The window ${windows.join(' and ')} is new and starts empty. What keys have used so far will not count in it.`);
      $('warning').hidden = false;
      $('warning').scrollIntoView({ block: 'nearest' });
      $('confirm').onclick = () => {
        forgetEdits();
        perform('change-answer', sendAll);
      };
      return '';
    } catch (error) {
      if (policy === chosen?.name) keepEdits();
      throw error;
    }
  });
}

for (const field of FIELDS) {
  $(`new-${field}`).oninput = $(`new-${field}`).onchange = event => {
    if (event.type === 'change' && field === 'limit') return;
    edited.add(field);
    $('warning').hidden = true;
  };
}

// What this instance has tried out is what the fleet is about to get.
$('new-scope').onchange = () => {
  Object.keys(chosen.changes?.instance ?? {}).forEach(field => edited.add(field));
  $('warning').hidden = true;
  showChangeForm(chosen);
};

$('change').onsubmit = () => {
  const fields = [...edited];
  if (!fields.length) {
    if (!isWriting() && !$('change-answer').textContent) put($('change-answer'), 'Nothing to change.', 'answer');
    return;
  }
  const values = Object.fromEntries(fields.map(field => [field, $(`new-${field}`).value]));
  // This instance's own change would hide the fleet's.
  const hiding = fields.filter(field => chosen.changes?.instance?.[field]);
  const changes = $('new-scope').value === 'fleet'
    ? [{ ...values, scope: 'fleet' }, ...hiding.length ? [defaults(hiding)] : []]
    : [values];
  edited.clear();
  changePolicy(chosen.name, values.limit, changes, () => fields.forEach(field => edited.add(field)));
};

const defaults = fields => Object.fromEntries(fields.map(field => [field, 'default']));

$('restore').onclick = once(() => {
  const { name, configured = chosen, changes: { fleet, instance } } = chosen;
  forgetEdits();
  changePolicy(name, configured.limit, [fleet && { ...defaults(FIELDS), scope: 'fleet' }, instance && defaults(FIELDS)].filter(Boolean));
});

