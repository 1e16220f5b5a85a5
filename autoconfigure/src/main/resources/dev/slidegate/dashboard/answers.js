// Runs the operator's writes one after another, and shows each answer for as long as it is true.

const ANSWER_MS = 15_000;

let writes = Promise.resolve();
let unfinishedWrites = 0;
let answer = null;

const isWriting = () => unfinishedWrites > 0;

function clearAnswer() {
  if (answer) put(answer.node, '');
  answer?.field?.removeAttribute('aria-invalid');
  answer?.field?.removeAttribute('aria-describedby');
  answer = null;
}

// A complaint starts with the name of its field. One that names none is about the first.
function fieldOf(error, fields) {
  const name = /^(?:The (?:date |top-up has no )?)?(\w+)/.exec(error.message)?.[1];
  const named = ['duration', 'until', 'pause'].includes(name) ? 'end' : name;
  return error.status === 400 ? fields.find(field => field.name === named) ?? fields[0] : undefined;
}

function giveAnswer(id, outcome, { fields = [], state } = {}) {
  clearAnswer();
  const { error } = outcome;
  const text = localised(error?.message ?? outcome.message ?? '');
  if (!text) return;
  const unknown = text.startsWith('Not known');
  answer = { node: $(id), text, at: performance.now(), field: error && fieldOf(error, fields), state: unknown && state, unknown, error };
  showAnswer();
  if (!answer) return;
  answer.field?.setAttribute('aria-invalid', true);
  answer.field?.setAttribute('aria-describedby', id);
  answer.node.scrollIntoView({ block: 'nearest' });
  answer.field?.focus();
}

// What is not known is followed by the state, which shows whether the write has landed since.
function showAnswer() {
  if (!answer) return;
  const { node, text, at, field, state, unknown, error } = answer;
  const healthy = isLive() && report?.store.available;
  if (!field && !unknown && (healthy || !error) && performance.now() - at > ANSWER_MS) return clearAnswer();
  const now = healthy && state && state();
  put(node, now ? `${text.replace(' Look again when the store is back.', '')} ${now}` : text, `answer ${unknown ? 'warning' : error ? 'failed' : ''}`);
}

// `fields` are emptied if the write is done. `state` says in a sentence what the write is about.
function perform(id, action, { fields = [], keep = [], state } = {}) {
  const policy = report.name;
  const typed = fields.map(field => field.value);
  unfinishedWrites++;
  clearAnswer();
  return writes = writes.then(async () => {
    const outcome = await action().then(message => ({ message }), error => ({ error }));
    // An answer that never came is told at once, since the next may not come either.
    if (!outcome.error || outcome.error.status) await refresh(0);
    unfinishedWrites--;
    if (policy !== report?.name) return;
    if (outcome.message) fields.filter((field, index) => !keep.includes(field) && field.value === typed[index]).forEach(field => { field.value = ''; });
    giveAnswer(id, outcome, { fields, state });
    showAll();
  });
}

// Submitting twice sends once.
function onSubmit(id, action) {
  let busy = false;
  $(id).onsubmit = async () => {
    if (busy) return;
    busy = true;
    try {
      await action();
    } finally {
      busy = false;
    }
  };
}

// Resolves to true on the verb, and to false on Cancel or Escape.
function confirmed(title, consequences, verb) {
  put($('question-title'), title);
  put($('confirm'), verb);
  $('consequences').replaceChildren(...consequences.map(textContent => Object.assign(document.createElement('li'), { textContent })));
  $('question').returnValue = '';
  $('question').showModal();
  return new Promise(resolve => { $('question').onclose = () => resolve($('question').returnValue === 'yes'); });
}

$('cancel').onclick = once(() => $('question').close());
$('confirm').onclick = once(() => $('question').close('yes'));
document.addEventListener('input', event => { if (answer?.field && answer.field.form === event.target.form) clearAnswer(); });

