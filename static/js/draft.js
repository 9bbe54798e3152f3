// Keeps an unsent question in this tab, through a reload, a visit to another page or an expired session.

const KEY = "comvas.draft";
const stored = () => JSON.parse(sessionStorage.getItem(KEY));

export function readDraft(user) {
  return stored()?.user === user ? stored().text : "";
}

export function saveDraft(user, text, sent = false) {
  sessionStorage.setItem(KEY, JSON.stringify({ user, text, sent }));
}

export function forgetDraft() {
  sessionStorage.removeItem(KEY);
}

export function forgetDraftIfSent() {
  if (stored()?.sent) forgetDraft();
}
