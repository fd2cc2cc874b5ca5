// Signing in to the engine, and out.

import { signIn, signOut, signedIn } from "./api.js";

const byId = (id) => document.getElementById(id);
const dialog = byId("sign-in");
const credentials = dialog.querySelector("form");

function ask(reason) {
  if (dialog.open) return;
  byId("sign-in-reason").textContent = reason;
  dialog.returnValue = "no";
  dialog.showModal();
}

/** `onChange` is called when the page has another user. */
export function attendToAccount(onChange) {
  const relabel = () => (byId("account").textContent = signedIn() ? "Sign out" : "Sign in");
  byId("account").addEventListener("click", () => {
    if (!signedIn()) return ask("The engine decides what you may see and change.");
    signOut();
    relabel();
    onChange();
  });
  dialog.addEventListener("close", () => {
    const typed = Object.fromEntries(new FormData(credentials));
    credentials.reset();
    if (dialog.returnValue !== "yes") return;
    signIn(typed);
    relabel();
    onChange();
  });
  addEventListener("unauthorized", () => {
    ask(signedIn() ? "The engine refused those credentials." : "This engine asks for credentials.");
    signOut();
    relabel();
  });
}
