const LEVELS = ["Not at all", "Barely", "A little", "Somewhat", "A lot", "Above all"];

export function showLevel(slider) {
  const level = `${slider.value} · ${LEVELS[slider.value]}`;
  slider.parentElement.querySelector(".level").textContent = level;
  slider.ariaValueText = level.replace(" ·", ",");
  slider.style.setProperty("--share", `${(100 * slider.value) / slider.max}%`);
}
