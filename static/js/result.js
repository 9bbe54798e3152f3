// Keeps the result page in step with its feed. Text goes in as text, and nothing here scrolls.

import { forgetDraftIfSent } from "./draft.js";
import { follow } from "./feed.js";

const page = document.querySelector("#result");
const card = (voice) => page.querySelector(`[data-voice="${voice}"]`);
const field = (voice, name) => card(voice).querySelector(`[data-field="${name}"]`);

// Screen readers get each answer once, whole, rather than word by word.
function announce(text) {
  const line = document.createElement("p");
  line.textContent = text;
  page.querySelector("#announcements").append(line);
}

// An unchanged text is left alone, so that the reader's selection survives a heartbeat.
function setText(element, text) {
  const changed = element.textContent !== text;
  if (changed) element.textContent = text;
  return changed;
}

function showAnswer(voice, answer, visible) {
  for (const name of ["text", "badge", "note", "source"]) setText(field(voice, name), answer[name]);
  const { dataset } = card(voice);
  if (visible && dataset.status !== answer.status && !["waiting", "writing"].includes(answer.status)) {
    const title = card(voice).querySelector("h2, h3").textContent;
    announce(`${title}: ${[answer.badge && `${answer.badge}.`, answer.text, answer.note].filter(Boolean).join(" ")}`);
  }
  dataset.status = answer.status;
}

function onSnapshot(snapshot) {
  for (const element of page.querySelectorAll("[data-if]")) element.hidden = !snapshot[element.dataset.if];
  for (const element of page.querySelectorAll("[data-text]")) {
    const text = snapshot[element.dataset.text];
    const isNews = element.dataset.text !== "progress" || snapshot.state !== "running";
    if (setText(element, text) && text && isNews) announce(text);
  }
  for (const [voice, answer] of Object.entries(snapshot.answers)) showAnswer(voice, answer, snapshot.has_answers);
  page.dataset.state = snapshot.state;
}

// Returns false at a gap. Offsets count code points.
function onDeltas(deltas) {
  return deltas.every(({ voice, offset, text }) => {
    const element = field(voice, "text");
    const fits = [...element.textContent].length === offset;
    if (fits) element.append(text);
    return fits;
  });
}

follow({ onSnapshot, onDeltas, onReachable: (reachable) => (page.querySelector("#offline").hidden = reachable) });
forgetDraftIfSent();
