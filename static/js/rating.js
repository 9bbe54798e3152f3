// Saves a rating as it is given, without leaving the page.

const NOT_SAVED = "Not saved. Check your connection, or reload the page.";

async function send(address, body) {
  try {
    const options = { method: "POST", body, headers: { Accept: "text/plain" }, redirect: "manual" };
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(15000) });
    if (response.ok) return "";
    return response.status === 400 ? await response.text() : NOT_SAVED;
  } catch {
    return NOT_SAVED;
  }
}

export function tendRating(form) {
  const status = form.querySelector("[role=status]");
  let sending = Promise.resolve(); // One at a time, so that the last choice is the one that stays.

  function save(body, outcome) {
    sending = sending.then(async () => {
      status.textContent = "Saving…";
      const problem = await send(form.action, body);
      status.textContent = problem || outcome;
      status.classList.toggle("field-errors", Boolean(problem));
    });
  }

  form.addEventListener("change", () => save(new FormData(form), "Saved"));
  // Enter in a form presses its first button, which here is Clear.
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target.type === "radio") event.preventDefault();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    event.stopPropagation(); // The page's pause against double clicks is for forms that leave it.
    for (const score of form.querySelectorAll(":checked")) score.checked = false;
    save(new FormData(form, event.submitter), "Cleared");
  });
}
