// Parts of the page that wait for the sidecar, and how a failure is shown.

import { button, el, fill } from "./dom.js";
import { withLabels } from "./labels.js";

const LEADS = {
  401: "Sign in to see this.",
  403: "Your role may not do this.",
  engine_unreachable_exception: "The sidecar cannot reach the engine.",
  reply_too_large_exception: "The answer is too large for this sidecar.",
};

/** Where the reason is meant for an administrator, it is folded away. */
export function reasonOf(error) {
  const lead = LEADS[error.status] ?? LEADS[error.kind];
  if (!lead) return el("p", {}, withLabels(error.message));
  return el("div", {}, el("p", {}, lead), el("details", {}, el("summary", {}, "Details"), error.message));
}

export function failure(error, retry) {
  const remedy = error.status === 401
    ? button("Sign in", () => dispatchEvent(new Event("unauthorized")))
    : retry && ![400, 403, 404].includes(error.status) && button("Try again", retry);
  return el("div.failure", { role: "alert" }, reasonOf(error), remedy);
}

const latest = new WeakMap();

/** Shows what `work` returns, or its error. Only an element's newest request is shown. */
export async function load(element, work) {
  const token = {};
  latest.set(element, token);
  element.setAttribute("aria-busy", "true");
  const content = await work(() => latest.get(element) === token).catch((error) => {
    if (error.status === undefined) reportError(error);
    return failure(error, () => load(element, work));
  });
  if (latest.get(element) !== token) return;
  element.removeAttribute("aria-busy");
  fill(element, content);
}

/** An element that is loaded anew when it is asked to `show` something else. */
export function panel(element, work) {
  let asked;
  let loading;
  const reload = () => (loading = asked && load(element, (isWanted) => work(JSON.parse(asked), isWanted)));
  function show(what) {
    if (JSON.stringify(what) === asked) return loading;
    asked = JSON.stringify(what);
    return reload();
  }
  return { element, show, reload };
}
