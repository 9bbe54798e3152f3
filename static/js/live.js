// Keeps one consultation's part of the page in step with its feed. Text goes in as text, and nothing scrolls.

import { announce } from "./announce.js";
import { follow } from "./feed.js";

// An unchanged text is left alone, so that the reader's selection survives a heartbeat.
function setText(element, text) {
  const changed = element.textContent !== text;
  if (changed) element.textContent = text;
  return changed;
}

function showAnswer(card, answer, visible) {
  const whole = card.closest(".own-answer") ?? card;
  for (const element of whole.querySelectorAll("[data-field]")) setText(element, answer[element.dataset.field]);
  for (const element of whole.querySelectorAll("[data-when]")) element.hidden = !answer[element.dataset.when];
  whole.querySelector(".chart .estimate")?.setAttribute("points", answer.outline);
  // A retry takes the rating away with the answer.
  if (!answer.done) for (const score of whole.querySelectorAll(":checked")) score.checked = false;
  // Screen readers get each answer once, whole, rather than word by word.
  if (visible && card.dataset.status !== answer.status && !["waiting", "writing"].includes(answer.status)) {
    const title = card.querySelector("h2, h3").textContent;
    announce(`${title}: ${[answer.badge && `${answer.badge}.`, answer.text, answer.note].filter(Boolean).join(" ")}`);
  }
  card.dataset.status = answer.status;
}

export function keepLive(part, { onReachable, onGone }) {
  // A what-if lies within its original's part, and has a feed of its own.
  const own = (selector) => [...part.querySelectorAll(selector)].filter((one) => one.closest("[data-feed]") === part);
  const cards = Object.fromEntries(own("[data-voice]").map((card) => [card.dataset.voice, card]));

  function onSnapshot(snapshot) {
    for (const element of own("[data-if]")) element.hidden = !snapshot[element.dataset.if];
    for (const element of own("[data-text]")) {
      const text = snapshot[element.dataset.text];
      const isNews = element.dataset.text !== "progress" || snapshot.state !== "running";
      if (setText(element, text) && text && isNews) announce(text);
    }
    for (const [voice, answer] of Object.entries(snapshot.answers)) showAnswer(cards[voice], answer, snapshot.has_answers);
    part.dataset.state = snapshot.state;
  }

  // Returns false at a gap. Offsets count code points.
  function onDeltas(deltas) {
    return deltas.every(({ voice, offset, text }) => {
      const element = cards[voice].querySelector(".answer-text");
      const fits = [...element.textContent].length === offset;
      if (fits) element.append(text);
      return fits;
    });
  }

  follow(part.dataset.feed, { onSnapshot, onDeltas, onReachable, onGone });
}
