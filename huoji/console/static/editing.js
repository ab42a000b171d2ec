// Forms that take a while to fill in.
//
// On a form:     data-keep keeps what is unsaved for as long as the tab is open, through a reload or a new login.
// On a textarea: data-find names the words to open it at.

// The digest is kept too, so that restored text cannot overwrite a later change unnoticed.
const keptFields = (form) => [...form.querySelectorAll("input[name], textarea")].filter(({ name }) => name !== "csrf" && name !== "ask");
const identity = (field) => (field.type === "checkbox" ? `${field.name} ${field.value}` : field.name);
const property = (field) => (field.type === "checkbox" ? "checked" : "value");

export function keepForm(form) {
  if (!form?.dataset.keep) return;
  const values = keptFields(form).map((field) => [identity(field), field[property(field)]]);
  sessionStorage.setItem(form.dataset.keep, JSON.stringify(Object.fromEntries(values)));
}

export function forgetForm(form) {
  if (form.dataset.keep) sessionStorage.removeItem(form.dataset.keep);
}

function restore(form) {
  const kept = JSON.parse(sessionStorage.getItem(form.dataset.keep));
  if (!kept) return;
  for (const field of keptFields(form)) field[property(field)] = kept[identity(field)] ?? field[property(field)];
  const note = form.querySelector("[data-restored]");
  note.hidden = false;
  note.querySelector("button").onclick = () => {
    forgetForm(form);
    form.reset();
    location.reload();
  };
}

function openAt(field, words) {
  const whole = field.value;
  const heading = whole.indexOf(`# ${words}`);
  const start = heading < 0 ? whole.indexOf(words) : heading + 2;
  if (start < 0) return;
  field.value = whole.slice(0, start); // to measure how far down it is
  const depth = field.scrollHeight - field.clientHeight;
  field.value = whole;
  field.setSelectionRange(start, start);
  field.focus();
  field.scrollTop = depth && depth + field.clientHeight - 60;
}

document.addEventListener("input", ({ target }) => keepForm(target.form));
document.querySelectorAll("form[data-keep]").forEach(restore);
for (const field of document.querySelectorAll("[data-find]")) if (field.dataset.find) openAt(field, field.dataset.find);
