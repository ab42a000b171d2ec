// Suggests a notice's subjects and last day while it is typed, until the owner sets them.

import { keepForm } from "./editing.js";

const PAUSE = 400;
const form = document.getElementById("notice");
const { text, expires, csrf } = form.elements;
const boxes = [...form.querySelectorAll("[name=subject]")];
const chosen = { subject: boxes.some((box) => box.checked), expires: Boolean(expires.value) };
let timer;

form.addEventListener("input", ({ target }) => {
  if (target.name in chosen) chosen[target.name] = true;
  if (target.name === "subject") target.parentElement.classList.add("touched");
  if (target !== text) return;
  clearTimeout(timer);
  timer = setTimeout(() => suggest(text.value).catch(() => {}), PAUSE); // The form works without it.
});

async function suggest(words) {
  const response = await fetch("/console/knowledge/notice/suggest", {
    method: "POST",
    headers: { "Huoji-Script": "1" },
    body: new URLSearchParams({ csrf: csrf.value, text: words }),
  });
  const suggested = await response.json();
  if (words !== text.value) return;
  if (!chosen.subject) for (const box of boxes) box.checked = suggested.subjects.includes(box.value);
  if (!chosen.expires) expires.value = suggested.expires;
  keepForm(form);
}
