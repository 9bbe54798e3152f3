export function announce(text) {
  const line = document.createElement("p");
  line.textContent = text;
  document.querySelector("#announcements").append(line);
}
