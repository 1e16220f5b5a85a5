// Talks to the endpoint at the page's own address, whatever its port and base path.

const ENDPOINT = location.origin + location.pathname.replace(/\/+$/, '');
const [csrfName, csrfToken] = decodeURIComponent(document.querySelector('meta[name=csrf]').content).split(/:(.*)/);

function send(method, path, body, csrf) {
  return fetch(ENDPOINT + path, {
    method,
    headers: { Accept: 'application/json', 'Content-Type': 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...csrf },
    body: body && JSON.stringify(body),
    cache: 'no-store',
    redirect: 'manual',
    signal: AbortSignal.timeout(10_000),
  }).catch(() => { throw new Error('The application does not answer.'); });
}

const turnedAway = response => response.type === 'opaqueredirect' || [401, 403].includes(response.status);

async function request(method, path, body) {
  let response = await send(method, path, body, csrfName && { [csrfName]: csrfToken });
  // Spring Security's set-up for single-page applications takes only the token in its cookie.
  const cookie = /(?:^|; )XSRF-TOKEN=([^;]+)/.exec(document.cookie);
  if (turnedAway(response) && cookie && method !== 'GET') {
    response = await send(method, path, body, { 'X-XSRF-TOKEN': cookie[1] });
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(turnedAway(response)
    ? "The application's security turned this request away. Reload the page to sign in again."
    : answer?.message || `The application answered with status ${response.status}.`);
}

const policyPath = (policy, key) =>
  `/${encodeURIComponent(policy)}${key === undefined ? '' : `?key=${encodeURIComponent(key)}`}`;

const api = {
  overview: () => request('GET', ''),
  inspect: (policy, key) => request('GET', policyPath(policy, key)),
  reset: (policy, key) => request('DELETE', policyPath(policy, key)),
  change: (policy, changes) => request('POST', policyPath(policy), changes),
};

