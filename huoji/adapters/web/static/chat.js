import { bubble, drawLines, element, words } from "./lines.js";

const ATTEMPTS = 4;
const PHOTO_PIXELS = 1400;
const PHOTO_CHARACTERS = 990_000;

const byId = (id) => document.getElementById(id);
const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));
const [scroller, input] = [byId("scroller"), byId("text")];
let position = -1;
let queue = Promise.resolve();
let following = true;

function scrollDown() {
  if (following && scroller.querySelector(".line")) scroller.scrollTop = scroller.scrollHeight;
}

function complain(text) {
  Object.assign(byId("problem"), { textContent: text, hidden: !text });
}

function showPresence(state) {
  if (byId("presence").className !== state) {
    Object.assign(byId("presence"), { className: state, textContent: words[state] });
  }
}

function show(chat) {
  if (chat.position < position) return; // overtaken by a later answer
  position = chat.position;
  drawLines(byId("lines"), chat.lines, (button, label) => send({ button }, label));
  byId("typing").hidden = !chat.answering;
  showPresence(chat.with_staff ? "with_staff" : "with_bot");
  scrollDown();
}

async function call(path, options) {
  const response = await fetch(`/chat/${path}`, { ...options, signal: AbortSignal.timeout?.(40_000) });
  if (response.status === 401) complain(words.no_cookie);
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  return response.json();
}

async function listen() {
  for (let failures = 0; ; ) {
    try {
      if (failures) position = -1;
      show(await call(position < 0 ? "lines" : `lines?after=${position}`));
      failures = 0;
    } catch {
      showPresence("offline");
      await pause(Math.min(++failures, 10));
    }
  }
}

// Every attempt carries the same id, so that the server stores the message once.
async function post(body) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call("messages", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    } catch (error) {
      if (error.status < 500 || attempt === ATTEMPTS) throw error;
      await pause(attempt);
    }
  }
}

function send(content, text) {
  const id = crypto.getRandomValues(new Uint32Array(3)).join("-").padEnd(8, "-");
  const body = JSON.stringify({ id, language: document.body.dataset.language, ...content });
  const state = element("div", { className: "byline" });
  const node = element("div", { className: "line customer unsent" }, bubble({ role: "customer", text }), state);

  async function deliver() {
    try {
      const chat = await post(body);
      node.remove();
      show(chat);
    } catch ({ status }) {
      const retry = element("button", { onclick: enqueue }, status === 429 ? words.too_fast : words.not_sent);
      state.replaceChildren(status === 400 || status === 413 ? words.refused : retry);
      scrollDown();
    }
  }
  function enqueue() {
    state.replaceChildren(words.sending);
    queue = queue.then(deliver);
  }

  complain("");
  byId("outgoing").append(node);
  enqueue();
  following = true;
  scrollDown();
}

// Drawing it anew also drops the camera's metadata, such as where it was taken.
async function asSmallJpeg(file) {
  const image = await createImageBitmap(file);
  const scale = Math.min(1, PHOTO_PIXELS / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((side) => Math.ceil(side * scale));
  const canvas = element("canvas", { width, height });
  const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "white" });
  pen.fillRect(0, 0, width, height);
  pen.drawImage(image, 0, 0, width, height);
  const photo = canvas.toDataURL("image/jpeg", 0.75).split(",")[1];
  if (photo.length > PHOTO_CHARACTERS) throw new RangeError("too large");
  return photo;
}

function showGuide(shown) {
  document.body.classList.toggle("guiding", shown);
  byId("toggle-guide")?.setAttribute("aria-expanded", shown);
}

function fitInput() {
  input.style.height = "auto";
  input.style.height = `${input.scrollHeight + 2}px`;
}

byId("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = input.value.trim();
  if (text) send({ text }, text);
  input.value = "";
  fitInput();
  input.focus();
};
input.oninput = fitInput;
input.onkeydown = (event) => {
  // Enter also picks a word in an input method; Safari reports that only as key code 229.
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing && event.keyCode !== 229) {
    event.preventDefault();
    byId("composer").querySelector(".primary").click();
  }
};
byId("attach").onclick = () => byId("photo").click();
byId("photo").onchange = async ({ target }) => {
  try {
    if (target.files.length) send({ photo: await asSmallJpeg(target.files[0]) }, words.photo);
  } catch {
    complain(words.bad_photo);
  }
  target.value = "";
};
for (const button of document.querySelectorAll("[data-say]")) {
  button.onclick = () => {
    showGuide(false);
    send({ text: button.dataset.say }, button.dataset.say);
  };
}
byId("toggle-guide")?.addEventListener("click", () => showGuide(!document.body.classList.contains("guiding")));
addEventListener("keydown", ({ key }) => key === "Escape" && showGuide(false));
scroller.onscroll = () => (following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80);
new ResizeObserver(scrollDown).observe(scroller);

// The page spends the code, not the request for it, so that a link preview cannot.
const address = new URL(location);
const code = address.searchParams.get("start");
if (/^[\w-]{1,64}$/.test(code ?? "")) {
  address.searchParams.delete("start");
  history.replaceState(null, "", address);
  send({ text: `/start ${code}` }, "…");
}
if (matchMedia("(pointer: fine)").matches) input.focus();
listen();
