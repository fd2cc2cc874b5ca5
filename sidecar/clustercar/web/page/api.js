// The sidecar's public routes, under the credentials that the user typed.

const BUSY_PAUSES = [1000, 2000];
let authorization = null;

export const signedIn = () => authorization !== null;

export function signOut() {
  authorization = null;
}

export function signIn({ user, password, key }) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  authorization = key.trim() ? `ApiKey ${key.trim()}` : `Basic ${btoa(String.fromCharCode(...bytes))}`;
}

/** Status 0 stands for no answer. */
class Refusal extends Error {
  constructor(status, reason) {
    super(reason);
    this.status = status;
    /** Whether a write may have been carried out all the same. */
    this.isUnsure = status === 0 || status >= 500;
  }
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export function randomId() {
  return [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("");
}

async function once(method, route, { query = {}, body, keepalive }) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const headers = { "X-Requested-With": "clustercar" };
  if (authorization) headers.Authorization = authorization;
  if (body) headers["Content-Type"] = "application/json";
  const target = `./${route}?${new URLSearchParams(given)}`;
  const reply = await fetch(target, { method, headers, keepalive, body: body && JSON.stringify(body) }).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  if (reply?.ok && answer) return answer;
  if (!reply || reply.ok) throw new Refusal(0, "The sidecar did not answer.");
  // A late refusal of earlier credentials says nothing of the present ones.
  if (reply.status === 401 && (headers.Authorization ?? null) === authorization) dispatchEvent(new Event("unauthorized"));
  const cause = answer?.error?.root_cause?.[0] ?? answer?.error;
  const reason = cause?.reason ?? (typeof cause === "string" ? cause : `The answer had status ${reply.status}.`);
  throw Object.assign(new Refusal(reply.status, reason), { kind: cause?.type });
}

/** `route` is relative to /_clustercar/. A busy sidecar has done nothing, so it is asked again. */
export async function call(method, route, options = {}) {
  for (const wait of BUSY_PAUSES) {
    try {
      return await once(method, route, options);
    } catch (error) {
      if (error.status !== 429) throw error;
      await pause(wait);
    }
  }
  return once(method, route, options);
}

export const get = (route, query) => call("GET", route, { query });
export const post = (route, body) => call("POST", route, { body });
export const search = (index, body) => post(`../${encodeURIComponent(index)}/_search`, body);

/** For `catch`: gives `instead` where the answer has one of these statuses. */
export const unless = (statuses, instead) => (error) => {
  if (!statuses.includes(error.status)) throw error;
  return instead;
};
