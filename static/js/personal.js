// Keeps each personal model's progress up to date while it waits or trains.

const POLL_MS = 3000;

async function refresh(panel) {
  const response = await fetch(panel.dataset.progressUrl, { redirect: "manual", signal: AbortSignal.timeout(15000) });
  if (response.status === 404 || response.type === "opaqueredirect") return location.reload();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".personal-model");
  // Only what has changed is replaced, so that focus stays and a screen reader does not repeat itself.
  const hasEnded = !fresh.dataset.progressUrl;
  const parts = hasEnded ? "[data-live], .actions" : "[data-live]";
  fresh.querySelectorAll(parts).forEach((part, index) => {
    const shown = panel.querySelectorAll(parts)[index];
    if (shown.innerHTML !== part.innerHTML) shown.replaceChildren(...part.childNodes);
  });
  return hasEnded;
}

async function follow(panel) {
  const warning = panel.querySelector("[data-unreachable]");
  for (let hasEnded = false; !hasEnded; ) {
    await new Promise((resume) => setTimeout(resume, POLL_MS));
    if (document.hidden) continue;
    try {
      hasEnded = await refresh(panel);
      warning.hidden = true;
    } catch {
      warning.hidden = false;
    }
  }
}

document.querySelectorAll(".personal-model[data-progress-url]").forEach(follow);
