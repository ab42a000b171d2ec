// Draws lines. Words go in as text; the only HTML is Markdown that the server has rendered.

import { linkify } from "./links.js";
import { addressOf } from "./server.js";

export const words = JSON.parse(document.body.dataset.words);

const clock = new Intl.DateTimeFormat(document.documentElement.lang, { timeStyle: "short" });
const calendar = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
const COMMANDS = new Map([["/orders", words.orders], ["/human", words.human]]);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function complain(text) {
  Object.assign(document.getElementById("problem"), { textContent: text, hidden: !text });
}

async function save({ id, name }) {
  try {
    element("a", { href: await addressOf(`files/${id}`), download: name }).click();
  } catch {
    complain(words.no_file);
  }
}

export function bubble({ role, text, html, photo, file }) {
  const made = element("div", { className: "bubble" });
  if (photo || file?.kind === "photo") {
    const image = element("img", { alt: words.photo, onclick: () => image.classList.toggle("enlarged") });
    addressOf(`photos/${photo ?? file.id}`).then((src) => (image.src = src), () => made.replaceChildren(text));
    made.append(image);
  } else if (file) {
    made.append(element("button", { className: "file", onclick: () => save(file) }, file.name));
  } else if (html) {
    made.classList.add("markdown");
    made.innerHTML = html;
  } else {
    made.append((role === "customer" && COMMANDS.get(text)) || text);
  }
  if (role !== "customer") linkify(made);
  for (const link of made.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noreferrer" });
  return made;
}

function productCard({ title, price, url, picture }) {
  const link = url ? { href: url, target: "_blank", rel: "noreferrer" } : {};
  const made = element(url ? "a" : "div", { className: "product", ...link }, element("b", {}, title));
  if (price) made.append(element("span", {}, price));
  if (picture) {
    const image = element("img", { alt: "", referrerPolicy: "no-referrer", src: picture });
    image.onerror = () => image.remove();
    made.prepend(image);
  }
  return made;
}

function byline({ role, at }) {
  const moment = new Date(at);
  const format = moment.toDateString() === new Date().toDateString() ? clock : calendar;
  const author = { bot: document.body.dataset.assistant, staff: words.staff }[role];
  const time = element("time", { dateTime: at }, format.format(moment));
  return element("div", { className: "byline" }, ...(author ? [element("b", {}, author)] : []), time);
}

function buttonRow(buttons, press) {
  const row = element("div", { className: "buttons" });
  for (const { label, value, kind } of buttons) {
    const onclick = () => {
      for (const each of row.querySelectorAll(`.${kind}`)) each.disabled = true;
      press(value, label);
    };
    row.append(element("button", { className: `pill ${kind}`, onclick }, label));
  }
  return row;
}

// What is unchanged stays in place, which keeps the focus and spares a screen reader the repetition.
export function drawLines(list, lines, press) {
  const wanted = new Map(lines.filter((line) => line.text !== "/start").map((line) => [line.id, line]));
  for (const node of [...list.children]) if (!wanted.has(node.id)) node.remove();
  let previous = null;
  for (const line of wanted.values()) {
    const node = document.getElementById(line.id) ?? element("div", { id: line.id, className: `line ${line.role}` });
    const said = JSON.stringify([line.text, line.photo]);
    const offered = JSON.stringify(line.buttons);
    if (node.said !== said) node.replaceChildren(byline(line), bubble(line), ...(line.card ? [productCard(line.card)] : []));
    if (node.said !== said || node.offered !== offered) {
      node.querySelector(".buttons")?.remove();
      if (line.buttons.length) node.append(buttonRow(line.buttons, press));
    }
    Object.assign(node, { said, offered });
    const place = previous ? previous.nextSibling : list.firstChild;
    if (place !== node) list.insertBefore(node, place);
    previous = node;
  }
}
