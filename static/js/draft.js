// Keeps unsent questions in this tab, through a reload, a visit to another page or an expired session.
// Each form has a draft of its own, named by its `place`.

const KEY = "comvas.drafts";
const stored = () => JSON.parse(sessionStorage.getItem(KEY)) ?? [];
const store = (drafts) => sessionStorage.setItem(KEY, JSON.stringify(drafts));

export function readDraft(user, place) {
  return stored().find((draft) => draft.user === user && draft.place === place)?.text ?? "";
}

export function saveDraft(user, place, text, sent = false) {
  store([...stored().filter((draft) => draft.place !== place), { user, place, text, sent }]);
}

export function forgetDraft() {
  sessionStorage.removeItem(KEY);
}

export function forgetDraftIfSent(place) {
  store(stored().filter((draft) => draft.place !== place || !draft.sent));
}
