// The sidecar's public routes, under the credentials that the user typed.

let authorization = null;

export const signedIn = () => authorization !== null;

export function signOut() {
  authorization = null;
}

export function signIn({ user, password, key }) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  authorization = key.trim() ? `ApiKey ${key.trim()}` : `Basic ${btoa(String.fromCharCode(...bytes))}`;
}

/** `route` is relative to /_clustercar/. A failure's message is the server's own reason. */
export async function call(method, route, { query = {}, body } = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const headers = { "X-Requested-With": "clustercar" };
  if (authorization) headers.Authorization = authorization;
  if (body) headers["Content-Type"] = "application/json";
  let reply;
  try {
    const target = `./${route}?${new URLSearchParams(given)}`;
    reply = await fetch(target, { method, headers, body: body && JSON.stringify(body) });
  } catch {
    throw new Error("The sidecar did not answer. Check that `clustercar serve` still runs.");
  }
  const answer = await reply.json().catch(() => null);
  if (reply.ok && answer) return answer;
  if (reply.status === 401) dispatchEvent(new Event("unauthorized"));
  const cause = answer?.error?.root_cause?.[0] ?? answer?.error;
  const reason = cause?.reason ?? (typeof cause === "string" ? cause : `Status ${reply.status}.`);
  const lead = { 401: "Sign in to see this. ", 403: "You may not do this. " }[reply.status] ?? "";
  throw Object.assign(new Error(lead + reason), { status: reply.status });
}

export const get = (route, query) => call("GET", route, { query });
export const post = (route, body) => call("POST", route, { body });
export const search = (index, body) => post(`../${encodeURIComponent(index)}/_search`, body);
