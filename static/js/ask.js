import { tendQuestion } from "./question.js";

const question = document.querySelector("#question");
tendQuestion(question, "ask");

for (const example of document.querySelectorAll("[data-example]")) {
  example.addEventListener("click", () => {
    question.focus();
    question.select();
    // Unlike setting the value, this lets Undo bring back what was typed.
    document.execCommand("insertText", false, example.textContent);
  });
}
