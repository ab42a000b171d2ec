// The pictures and files that go with a reply: chosen, pasted or dropped.

const input = document.getElementById("attachments");
const list = document.getElementById("attached");

function show() {
  list.hidden = !input.files.length;
  list.firstElementChild.textContent = [...input.files].map((file) => file.name).join(", ");
}

function add(event, { files }) {
  if (!files.length) return;
  event.preventDefault();
  const all = new DataTransfer();
  for (const file of [...input.files, ...files]) all.items.add(file);
  input.files = all.files;
  show();
}

export function detach(form) {
  if (form !== input?.form) return;
  input.value = "";
  show();
}

if (input) {
  input.onchange = show;
  list.querySelector("button").onclick = () => detach(input.form);
  // Cells copied from a spreadsheet come as text and as a picture, and the text is what is meant.
  input.form.onpaste = (event) => void (event.clipboardData.getData("text") || add(event, event.clipboardData));
  input.form.ondrop = (event) => add(event, event.dataTransfer);
  input.form.ondragover = (event) => event.preventDefault();
}
