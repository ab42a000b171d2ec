// Sends forms without leaving the page, so that a refusal loses nothing that was typed.
//
// On a form:   data-confirm asks first; data-stay empties it and refreshes the page's live parts;
//              data-into names where the answer is shown, above earlier ones with data-adds.
// On a button: data-confirm and data-into, in place of the form's.
// On a field:  data-draft keeps its text for as long as the tab is open.
// On a button or a select: data-fills names the field that its text is added to.

import "./alerts.js";
import { detach } from "./attaching.js";
import { forgetForm } from "./editing.js";
import { keepFresh, refresh } from "./live.js";
import "./refund_lines.js";

const byId = (id) => document.getElementById(id);

document.addEventListener("submit", async (event) => {
  const { target: form, submitter: button } = event;
  if (form.method !== "post") return;
  event.preventDefault();
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) return;
  form.querySelector(".error")?.remove();
  form.ariaBusy = "true";
  try {
    await send(form, button);
  } catch {
    complain(form, document.body.dataset.offline);
  } finally {
    form.ariaBusy = null;
  }
});

async function send(form, button) {
  const fields = new FormData(form, button);
  if (button?.dataset.fills) fields.delete("file");
  const file = fields.get("file");
  if (file) fields.set("file_saved", file.lastModified);
  const response = await fetch(button?.getAttribute("formaction") ?? form.action, {
    method: "POST",
    headers: { "Huoji-Script": "1" },
    body: file ? fields : new URLSearchParams(fields),
  });
  const text = await response.text();
  // A refusal may come as a part of the page, with the means to put it right.
  if (!response.ok && !response.headers.has("Huoji-Fragment")) {
    // Anything else is a proxy's or a crash's page.
    return complain(form, response.headers.has("Huoji-Problem") ? text : document.body.dataset.failed);
  }
  if (button?.dataset.fills) return fill(button.dataset.fills, text);

  const { into, adds, stay } = { ...form.dataset, ...button?.dataset };
  if (into) {
    if (adds === undefined) byId(into).replaceChildren();
    byId(into).insertAdjacentHTML("afterbegin", text);
    byId(into).firstElementChild.scrollIntoView({ block: "nearest" });
  }
  if (stay !== undefined || adds !== undefined) empty(form, fields);
  if (stay !== undefined) {
    await refresh().catch(() => {}); // It was sent, whatever becomes of this.
    form.parentElement.querySelector(".scroller")?.scrollTo(0, 0);
  } else if (!into) {
    for (const field of form.querySelectorAll("[data-draft]")) sessionStorage.removeItem(field.dataset.draft);
    forgetForm(form);
    if (form.action.endsWith("/logout")) sessionStorage.clear();
    location.assign(response.headers.get("Location"));
  }
}

// What was typed while the form was on its way stays.
function empty(form, sent) {
  for (const field of form.querySelectorAll("textarea, input:not([type])")) {
    const words = sent.get(field.name);
    if (field.value.startsWith(words)) field.value = field.value.slice(words.length);
    keepDraft(field);
  }
  detach(form);
  if (form.elements.key) form.elements.key.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
}

function complain(form, text) {
  form.append(Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: text }));
}

function fill(id, text) {
  const field = byId(id);
  field.value = field.value.trim() ? `${field.value.trimEnd()}\n${text}` : text;
  field.focus();
  keepDraft(field);
}

function keepDraft(field) {
  if (field.dataset.draft) sessionStorage.setItem(field.dataset.draft, field.value);
}

document.addEventListener("input", ({ target }) => keepDraft(target));

document.addEventListener("change", ({ target }) => {
  if (target.dataset.fills && target.value) {
    fill(target.dataset.fills, target.value);
    target.value = "";
  }
  if (target.type === "file" && target.form.dataset.into) byId(target.form.dataset.into).replaceChildren();
});

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing) return;
  if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches("textarea")) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if ((key === "ArrowDown" || key === "ArrowUp") && target.matches(".entry")) {
    event.preventDefault();
    (key === "ArrowDown" ? target.nextElementSibling : target.previousElementSibling)?.focus();
  }
});

for (const field of document.querySelectorAll("[data-draft]")) {
  field.value ||= sessionStorage.getItem(field.dataset.draft) ?? "";
}
if (document.querySelector("[data-polled]")) keepFresh();
