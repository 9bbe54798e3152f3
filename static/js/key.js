const secret = document.querySelector("#secret");
const copy = document.querySelector("#copy");
const status = document.querySelector("#copied");

copy.hidden = false;
copy.addEventListener("click", async () => {
  secret.select();
  try {
    await navigator.clipboard.writeText(secret.value);
    status.textContent = "Copied.";
  } catch {
    status.textContent = "The browser would not copy it. It is selected, so press Ctrl+C or ⌘+C.";
  }
});
