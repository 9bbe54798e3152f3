import { announce } from "./announce.js";
import { forgetDraftIfSent } from "./draft.js";
import { keepLive } from "./live.js";
import { tendQuestion } from "./question.js";
import { tendRating } from "./rating.js";
import { showLevel } from "./sliders.js";

const page = document.querySelector("#result");
const all = (selector) => page.querySelectorAll(selector);

const connection = {
  onReachable: (reachable) => (page.querySelector("#offline").hidden = reachable),
  onGone: () => location.replace(page.dataset.feed), // Not a reload, which could send a form again.
};
for (const part of [page, ...all("[data-feed]:not([data-state=done])")]) keepLive(part, connection);

forgetDraftIfSent(page.dataset.follows || "ask");
for (const question of all("#question")) {
  tendQuestion(question, page.dataset.feed);
  if (question.value) question.closest("details").open = true;
}

for (const slider of all("[type=range]")) {
  showLevel(slider);
  slider.addEventListener("input", () => showLevel(slider));
}

all(".rating form").forEach(tendRating);

for (const button of all("[data-copy]")) {
  button.addEventListener("click", async () => {
    const text = button.closest(".answer").querySelector(".answer-text");
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(text); // Browsers keep the clipboard from sites without HTTPS.
      button.textContent = "Selected, ready to copy";
    }
    announce(button.textContent);
    setTimeout(() => (button.textContent = "Copy"), 3000);
  });
}

const menu = page.querySelector(".menu");
menu.querySelector("[data-print]").addEventListener("click", () => print());
document.addEventListener("click", (event) => {
  if (!menu.firstElementChild.contains(event.target)) menu.open = false;
});
menu.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  menu.open = false;
  menu.firstElementChild.focus();
});
