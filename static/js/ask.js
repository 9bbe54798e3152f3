import { readDraft, saveDraft } from "./draft.js";

const form = document.querySelector("#ask");
const question = form.elements.question;
const count = document.querySelector("#count");
const { user } = form.dataset;

function showCount() {
  const length = [...question.value.trim()].length; // Code points, as the server counts.
  count.firstElementChild.textContent = length ? `${length.toLocaleString("en-GB")} of` : "";
  count.classList.toggle("over", length > Number(question.dataset.limit));
}

question.value ||= readDraft(user);
if (form.querySelector(".field-errors") || document.querySelector(".notice.error")) saveDraft(user, question.value);
showCount();

question.addEventListener("input", () => {
  showCount();
  saveDraft(user, question.value);
});

// Enter alone starts a new line, and no key sends while an input method is composing.
question.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) {
    event.preventDefault();
    form.requestSubmit();
  }
});

form.addEventListener("submit", () => saveDraft(user, question.value, true));

for (const example of document.querySelectorAll("[data-example]")) {
  example.addEventListener("click", () => {
    question.focus();
    question.select();
    // Unlike setting the value, this lets Undo bring back what was typed.
    document.execCommand("insertText", false, example.textContent);
  });
}
