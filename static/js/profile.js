import { showLevel } from "./sliders.js";

const form = document.querySelector("#profile");
const name = form.elements.name;
const chart = form.querySelector(".chart");
const sliders = [...form.querySelectorAll("[type=range]")];
const presets = [...form.querySelectorAll("[data-preset]")];

function moveDot(slider) {
  const axis = chart.querySelector(`[data-axis=${slider.name}]`);
  const along = (start, end) => start.baseVal.value + ((end.baseVal.value - start.baseVal.value) * slider.value) / slider.max;
  const [x, y] = [along(axis.x1, axis.x2), along(axis.y1, axis.y2)];
  const dot = chart.querySelector(`circle.${slider.name}`);
  dot.setAttribute("cx", x);
  dot.setAttribute("cy", y);
  return `${x},${y}`;
}

function show() {
  sliders.forEach(showLevel);
  chart.querySelector(".shape").setAttribute("points", sliders.map(moveDot).join(" "));
  for (const preset of presets) {
    preset.ariaPressed = String(sliders.every((slider) => slider.value === preset.dataset[slider.name]));
  }
}

for (const preset of presets) {
  preset.addEventListener("click", () => {
    for (const slider of sliders) slider.value = preset.dataset[slider.name];
    const ownName = name.value && !presets.some((other) => other.textContent === name.value);
    if (!ownName) name.value = preset.textContent;
    show();
  });
}

form.addEventListener("input", show);
show();
