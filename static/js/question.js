// A box for a question: its count of characters, its draft and its key for sending.

import { readDraft, saveDraft } from "./draft.js";

export function tendQuestion(question, place) {
  const { form } = question;
  const { user } = form.dataset;
  const count = form.querySelector("#count");

  function showCount() {
    const length = [...question.value.trim()].length; // Code points, as the server counts.
    count.firstElementChild.textContent = length ? `${length.toLocaleString("en-GB")} of` : "";
    count.classList.toggle("over", length > Number(question.dataset.limit));
  }

  question.value ||= readDraft(user, place);
  if (document.querySelector(".field-errors, .notice.error:not([hidden])")) saveDraft(user, place, question.value);
  showCount();

  question.addEventListener("input", () => {
    showCount();
    saveDraft(user, place, question.value);
  });

  // Enter alone starts a new line, and no key sends while an input method is composing.
  question.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
      event.preventDefault();
      form.requestSubmit();
    }
  });

  form.addEventListener("submit", () => saveDraft(user, place, question.value, true));
}
