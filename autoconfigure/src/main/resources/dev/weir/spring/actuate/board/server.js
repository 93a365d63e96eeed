// Calls to the weir endpoint. Its address is worked out from the page's own, so any prefix works, a proxy's too.

const segments = path => path.split('/').filter(Boolean);
const { ownPath, weirPath } = document.body.dataset;
const pageUrl = location.origin + location.pathname;
const basePath = segments(location.pathname).slice(0, -segments(ownPath).length || undefined);
const weirUrl = [location.origin, ...basePath, ...segments(weirPath)].join('/');

const READ_TIMEOUT_MS = 5000;
const WRITE_TIMEOUT_MS = 15000;
const SIGNED_OUT = 'You are signed out. Reload the page to sign in.';
const CAUSES = {
  0: SIGNED_OUT, // a redirect, which is not followed
  401: SIGNED_OUT,
  403: 'The server forbids this (403). Your account may lack the role for it.',
  404: 'The weir endpoint was not found (404).',
  405: 'This instance does not allow writes (405).',
  429: 'A rate limit refuses this page (429). Add Actuator’s paths to that policy’s exclude-paths.',
};

async function send(url, { method = 'GET', headers, body } = {}) {
  try {
    return await fetch(url, {
      method,
      body,
      // With X-Requested-With, Spring Security does not take this address as the place to go after a login.
      headers: { Accept: 'application/json', 'X-Requested-With': 'XMLHttpRequest', ...headers },
      cache: 'no-store',
      redirect: 'manual',
      signal: AbortSignal.timeout(method === 'GET' ? READ_TIMEOUT_MS : WRITE_TIMEOUT_MS),
    });
  } catch {
    throw new Error('The server does not answer.' + (method === 'GET' ? '' : ' The change may or may not have been made.'));
  }
}

async function answerOf(response) {
  const answer = await response.json().catch(() => undefined);
  if (response.ok && (answer || response.status === 204)) return answer;
  // Boot's own error pages have an `error` too, beside a `status`, but it only names the status.
  const cause = answer?.status === undefined && answer?.error;
  const failure = new Error(cause || CAUSES[response.status] || `The server gave an unexpected answer (${response.status}).`);
  failure.retryAfterMs = 1000 * response.headers.get('Retry-After') || 0;
  throw failure;
}

function policyUrl(policy, query = {}) {
  const search = String(new URLSearchParams(query));
  return `${weirUrl}/${encodeURIComponent(policy)}${search && '?' + search}`;
}

/** Asks for the CSRF token at each write, because a login or a new session replaces it. */
async function write(method, url, content) {
  const page = await send(pageUrl, { headers: { Accept: 'text/html' } });
  if (!page.ok) await answerOf(page);
  const csrfHeader = page.headers.get('Weir-Csrf-Header');
  const sendWith = token => send(url, {
    method,
    body: JSON.stringify(content),
    headers: { ...(content && { 'Content-Type': 'application/json' }), ...(csrfHeader && { [csrfHeader]: token }) },
  });
  const response = await sendWith(page.headers.get('Weir-Csrf-Token'));
  // Spring Security's set-up for single-page applications masks the token it hands out, but wants the cookie's back.
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]+)/);
  return answerOf(response.status === 403 && csrfHeader && cookie ? await sendWith(cookie[1]) : response);
}

const server = {
  overview: () => send(weirUrl).then(answerOf),
  peek: (policy, key) => send(policyUrl(policy, { key })).then(answerOf),
  reset: (policy, key) => write('DELETE', policyUrl(policy, { key })),
  override: (policy, tier, terms) => write('POST', policyUrl(policy), { ...terms, tier }),
  drop: (policy, tier) => write('DELETE', policyUrl(policy, tier && { tier })),
};
