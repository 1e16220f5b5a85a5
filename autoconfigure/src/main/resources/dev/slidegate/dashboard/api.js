// Talks to the endpoint at the page's own address, whatever its port and base path.

const ENDPOINT = location.origin + location.pathname;
const CSRF = 'Slidegate-Csrf';
const TIMEOUT_MS = 10_000;
const OTHER_INSTANCE = 409;

function send(method, path, headers, body, signal = AbortSignal.timeout(TIMEOUT_MS)) {
  return fetch(ENDPOINT + path, {
    method,
    headers: { Accept: 'application/json', 'Content-Type': 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...headers },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    redirect: 'manual',
    signal,
  }).catch(() => { throw new Error('The application does not answer.'); });
}

// A request that names an instance is repeated until a load balancer takes it there.
async function sendUntilThere(...request) {
  for (let tries = 10 + 5 * (overview?.instances.length ?? 0); ; tries--) {
    const response = await send(...request);
    if (response.status !== OTHER_INSTANCE || !tries) return response;
  }
}

const turnedAway = response => response.type === 'opaqueredirect' || [401, 403].includes(response.status);

async function answerOf(response) {
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const cause = turnedAway(response)
    ? "The application's security turned this request away. Reload the page to sign in again."
    : answer?.message || `The application answered with status ${response.status}.`;
  throw Object.assign(new Error(cause), { status: response.status });
}

const read = async path => answerOf(await sendUntilThere('GET', path));

// A token lasts only as long as its session, so each write fetches its own.
async function csrfHeader() {
  const offer = await send('GET', '?brief=true', { [CSRF]: 'fetch' });
  await answerOf(offer);
  const [header, token] = offer.headers.get(CSRF)?.split(' ') ?? [];
  return header && { [header]: token };
}

// Once a write is sent, only the endpoint's own word says that it was not done.
async function write(method, path, body) {
  const header = await csrfHeader().catch(error => { throw new Error(`Not done. ${error.message}`); });
  try {
    let response = await sendUntilThere(method, path, header, body);
    // Spring Security's set-up for single-page applications takes only the token in its cookie.
    const cookie = /(?:^|; )XSRF-TOKEN=([^;]+)/.exec(document.cookie);
    if (turnedAway(response) && cookie) response = await sendUntilThere(method, path, { 'X-XSRF-TOKEN': cookie[1] }, body);
    return (await answerOf(response)).message;
  } catch (error) {
    const refused = error.status === 0 || (error.status >= 300 && error.status < 500);
    if (refused || /^Not (done|known)/.test(error.message)) throw error;
    throw new Error('Not known: no answer came, so this may still take effect.');
  }
}

function queryOf(fields) {
  const query = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined)));
  return query && `?${query}`;
}

const pathOf = (policy, query = {}, part = '') => `/${encodeURIComponent(policy)}${part}${queryOf(query)}`;

const api = {
  overview: () => read('?brief=true'),
  search: subject => read(queryOf(subject)),
  policy: policy => read(pathOf(policy)),
  history: (policy, query) => read(pathOf(policy, query, '/history')),
  usage: (policy, query) => read(pathOf(policy, query, '/usage')),
  inspect: (policy, query) => read(pathOf(policy, { ...query, brief: true })),
  reset: (policy, query) => write('DELETE', pathOf(policy, query)),
  change: (policy, fields) => write('POST', pathOf(policy), fields),
  async csv(policy, query) {
    const response = await send('GET', pathOf(policy, query, '/usage'), { Accept: 'text/csv' }, undefined, null);
    if (!response.ok) await answerOf(response);
    return response.blob().catch(() => { throw new Error('The export broke off, so nothing was saved. Try again.'); });
  },
};

// Keeps the latest answer to a question that changes with the page. An answer to an earlier
// question, or one that a newer has overtaken, is dropped.
class Latest {
  #question;
  #asked = 0;
  #answered = 0;
  #askedAt = -Infinity;
  #open = 0;

  constructor(ask) {
    this.ask = ask;
  }

  // Says whether the question is another. There is none while it is undefined.
  follow(question) {
    if (JSON.stringify(question) === JSON.stringify(this.#question)) return false;
    this.#question = question;
    this.#answered = ++this.#asked;
    this.#askedAt = -Infinity;
    this.value = this.error = undefined;
    return true;
  }

  // With an age of 0 it asks even while an answer is awaited.
  async refresh(ageMs) {
    const waits = this.#open && this.#askedAt > -Infinity;
    if (this.#question === undefined || (ageMs && (waits || performance.now() - this.#askedAt < ageMs))) return;
    const turn = ++this.#asked;
    this.#askedAt = performance.now();
    this.#open++;
    const outcome = await this.ask(this.#question).then(value => ({ value, error: undefined }), error => ({ error }));
    this.#open--;
    if (turn < this.#answered) return;
    this.#answered = turn;
    Object.assign(this, outcome);
    showAll();
  }
}

