import { host } from "./host.js";
import { complain, drawLines, element, words } from "./lines.js";
import { resubmit, submit } from "./outgoing.js";
import { call, pause } from "./server.js";

const LONGEST = Number(document.body.dataset.longest);
const PHOTO_PIXELS = 1400;
const PHOTO_CHARACTERS = 990_000;

const byId = (id) => document.getElementById(id);
const [scroller, input] = [byId("scroller"), byId("text")];
let position = -1;
let following = true;

function scrollDown() {
  if (following && scroller.querySelector(".line")) scroller.scrollTop = scroller.scrollHeight;
}

function showPresence(state) {
  if (byId("presence").className !== state) {
    Object.assign(byId("presence"), { className: state, textContent: words[state] });
  }
}

function show(chat) {
  if (chat.position < position) return; // overtaken by a later answer
  if (position < 0) useLinkCode(chat);
  else if (chat.position > position) host.announce();
  position = chat.position;
  drawLines(byId("lines"), chat.lines, (button, label) => send({ button }, label));
  byId("typing").hidden = !chat.answering;
  showPresence(chat.with_staff ? "with_staff" : chat.paused ? "paused" : "with_bot");
  scrollDown();
}

// A site makes a new code for every page. One that names its customer needs only the first.
function useLinkCode(chat) {
  const { code, kept, isNamed } = host;
  if (!/^[\w-]{1,64}$/.test(code ?? "") || code === kept.usedCode || (isNamed && chat.linked)) return;
  host.keep({ usedCode: (kept.usedCode = code) });
  send({ text: `/start ${code}` }, "…");
}

async function listen() {
  for (let failures = 0; ; ) {
    try {
      if (failures) position = -1;
      show(await (await call(position < 0 ? "lines" : `lines?after=${position}`)).json());
      failures = 0;
    } catch ({ status }) {
      if (status === 401) complain(words.no_cookie);
      showPresence("offline");
      await pause(Math.min(++failures, 10));
    }
  }
}

function send(content, label) {
  checkLength();
  submit(content, label, show);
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

function checkLength() {
  const { length } = [...input.value.trim()];
  complain(length > LONGEST ? words.too_long.replace("{length}", length).replace("{longest}", LONGEST) : "");
  return length <= LONGEST;
}

function draftChanged() {
  input.style.height = "auto";
  input.style.height = `${input.scrollHeight + 2}px`;
  host.keep({ draft: input.value });
  checkLength();
}

byId("composer").onsubmit = (event) => {
  event.preventDefault();
  const text = input.value.trim();
  if (checkLength()) {
    if (text) send({ text }, text);
    input.value = "";
    draftChanged();
  }
  input.focus();
};
input.oninput = draftChanged;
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
byId("close")?.addEventListener("click", () => host.close());
addEventListener("keydown", ({ key, isComposing }) => {
  if (key !== "Escape" || isComposing) return;
  showGuide(false);
  host.close();
});
scroller.onscroll = () => (following = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80);
new ResizeObserver(scrollDown).observe(scroller);

input.value ||= host.kept.draft ?? "";
draftChanged();
resubmit(show);
if (matchMedia("(pointer: fine)").matches) input.focus();
listen();
