// Saves each answer as it is given. Without this script, the buttons save a page at a time.

const form = document.querySelector("#questionnaire");
const progress = document.querySelector("progress");
const unsaved = document.querySelector("#unsaved");

const countHere = () => form.querySelectorAll(":checked").length;
const elsewhere = progress.value - form.querySelectorAll("[checked]").length;

async function save() {
  const body = new URLSearchParams(new FormData(form));
  body.set("go", "nowhere");
  const response = await fetch(location.href, { method: "POST", body, keepalive: true }).catch(() => null);
  unsaved.hidden = response?.status === 204;
}

// One at a time, so that an older answer cannot overtake a newer one.
let saving = Promise.resolve();
form.addEventListener("change", (event) => {
  progress.value = elsewhere + countHere();
  event.target.closest(".item").querySelector(".field-errors")?.remove();
  saving = saving.then(save);
});
