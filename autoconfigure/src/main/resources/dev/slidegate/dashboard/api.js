// Talks to the endpoint at the page's own address, whatever its port and base path.

const ENDPOINT = location.origin + location.pathname;
const CSRF = 'Slidegate-Csrf';

function send(method, path, headers, body) {
  return fetch(ENDPOINT + path, {
    method,
    headers: { Accept: 'application/json', 'Content-Type': 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...headers },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    redirect: 'manual',
    signal: AbortSignal.timeout(10_000),
  }).catch(() => { throw new Error('The application does not answer.'); });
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

const read = async path => answerOf(await send('GET', path));

// A token lasts only as long as its session, so each write fetches its own.
async function write(method, path, body) {
  const offer = await send('GET', '', { [CSRF]: 'fetch' });
  await answerOf(offer);
  const [header, token] = offer.headers.get(CSRF)?.split(' ') ?? [];
  let response = await send(method, path, header && { [header]: token }, body);
  // Spring Security's set-up for single-page applications takes only the token in its cookie.
  const cookie = /(?:^|; )XSRF-TOKEN=([^;]+)/.exec(document.cookie);
  if (turnedAway(response) && cookie) response = await send(method, path, { 'X-XSRF-TOKEN': cookie[1] }, body);
  return (await answerOf(response)).message;
}

const pathOf = (policy, query) => `/${encodeURIComponent(policy)}${query ? `?${new URLSearchParams(query)}` : ''}`;

const api = {
  overview: () => read(''),
  inspect: (policy, query) => read(pathOf(policy, query)),
  reset: (policy, query) => write('DELETE', pathOf(policy, query)),
  change: (policy, fields) => write('POST', pathOf(policy), fields),
};

