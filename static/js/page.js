// What every page does.

import { forgetDraft } from "./draft.js";

const localTime = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time[datetime]")) {
  time.textContent = localTime.format(new Date(time.dateTime));
}

// A double click must not ask, or delete, twice. The pause is short so that a failed send can be repeated.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy === "true") return event.preventDefault();
  if ("forgetsDraft" in form.dataset) forgetDraft();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 3000);
});
