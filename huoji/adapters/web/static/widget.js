// The chat bubble on a shop's own site. The server wraps this in a function that is given `settings`.
//
// A frame from another site may get neither cookies nor storage, so this page keeps the visitor's token and
// drafts for it. The frame is loaded only when the bubble is first opened.

const script = document.currentScript;
const server = new URL(script.src).origin;
const { code, customer } = script.dataset;
const wished = script.dataset.language || document.documentElement.lang || navigator.language;
const language = Object.keys(settings.words).find((each) => wished.toLowerCase().startsWith(each)) ?? settings.language;
const words = settings.words[language];

if (!settings.origins.includes(location.origin)) {
  return console.warn(`Huoji: add "${location.origin}" to origins under [web] to show the chat here.`);
}
if (window.huoji) return;

const STYLE = `
  button, iframe { position: fixed; z-index: 2147483000; right: 20px; bottom: 20px; border: 0; box-shadow: 0 6px 28px rgb(0 0 0 / 22%); }
  button { display: grid; place-items: center; width: 56px; height: 56px; border-radius: 50%; background: #0f6b5c; cursor: pointer; }
  button:focus-visible { outline: 2px solid #0f6b5c; outline-offset: 3px; }
  button.unread::after { position: absolute; top: 0; right: 0; width: 12px; height: 12px; border: 2px solid #fff; border-radius: 50%; background: #d93025; content: ""; }
  svg { width: 28px; fill: none; stroke: #fff; stroke-width: 1.8; stroke-linejoin: round; }
  iframe { width: 390px; height: min(660px, 100vh - 40px); border-radius: 16px; background: #fff; }
  [hidden] { display: none; }
  @media (max-width: 520px) { iframe { inset: 0; width: 100%; height: 100%; border-radius: 0; } }
`;
const ICON = "M5 4h14a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-8l-4 4v-4H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM8 9h8M8 12.5h5";

// Each logged-in customer has a chat of their own, so the next person at this browser sees nothing of it.
const storageKey = `huoji ${server} ${customer ?? ""}`;
let unstored = {};

function stored() {
  try {
    return { ...unstored, ...JSON.parse(localStorage.getItem(storageKey)) };
  } catch {
    return unstored;
  }
}

function store(changes) {
  unstored = { ...stored(), ...changes };
  try {
    localStorage.setItem(storageKey, JSON.stringify(unstored));
  } catch {} // Then it lasts as long as the page.
}

function newToken() {
  const signs = "abcdefghijklmnopqrstuvwxyz234567";
  return Array.from(crypto.getRandomValues(new Uint8Array(43)), (byte) => signs[byte % 32]).join("");
}

function svg(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const holder = Object.assign(document.createElement("div"), { id: "huoji-chat" });
const root = holder.attachShadow({ mode: "open" });
const frame = Object.assign(document.createElement("iframe"), { title: words.open, hidden: true });
const bubble = Object.assign(document.createElement("button"), { title: words.open, onclick: () => show(true) });
bubble.append(svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: ICON })));
root.append(bubble);
if (root.adoptedStyleSheets) {
  // Unlike a style element, this is allowed by a strict content security policy.
  root.adoptedStyleSheets = [new CSSStyleSheet()];
  root.adoptedStyleSheets[0].replaceSync(STYLE);
} else {
  root.append(Object.assign(document.createElement("style"), { textContent: STYLE }));
}

function show(open) {
  if (open && !frame.isConnected) root.append(Object.assign(frame, { src: `${server}/chat?embedded&lang=${language}` }));
  frame.hidden = !open;
  bubble.hidden = open;
  bubble.classList.remove("unread");
  (open ? frame : bubble).focus();
}

function pageInView() {
  return { title: [...document.title].slice(0, 300).join(""), url: location.href.slice(0, 2000) };
}

// What the frame may ask. Each answer goes back on the port that came with the question.
const ANSWERS = {
  start() {
    if (!stored().token) store({ token: newToken() });
    return { kept: stored(), code, isNamed: Boolean(customer) };
  },
  keep: store,
  page: pageInView,
  close: () => show(false),
  news: () => frame.hidden && bubble.classList.add("unread"),
};

addEventListener("message", ({ source, origin, data, ports }) => {
  if (source === frame.contentWindow && origin === server && Object.hasOwn(ANSWERS, data?.ask)) {
    ports[0].postMessage(ANSWERS[data.ask](data.value));
  }
});

window.huoji = { open: () => show(true), close: () => show(false) };
if (document.body) document.body.append(holder);
else addEventListener("DOMContentLoaded", () => document.body.append(holder));
