// Keeps the parts marked data-live up to date. It changes only what differs, so focus, scrolling and
// open panels stay. Nothing that is typed into is inside such a part.

const PAUSE = 700;
const PAUSE_WHEN_HIDDEN = 10_000;
const PAUSE_WHEN_FAILING = 3000;
const TIME_LIMIT = 20_000;

let asked = 0;
let shown = 0;

export async function refresh({ wait = false } = {}) {
  const turn = ++asked;
  const response = await fetch(location.href, {
    headers: { "Huoji-Script": "1", ...(wait && { "Huoji-Wait": "1" }) },
    signal: AbortSignal.timeout(TIME_LIMIT),
  });
  if (response.status === 204) return location.assign(response.headers.get("Location"));
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn < shown) return;
  shown = turn;
  document.title = page.title;
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh) patchChildren(part, fresh);
  }
}

export async function keepFresh() {
  const offline = document.getElementById("offline");
  for (;;) {
    await rest(document.hidden ? PAUSE_WHEN_HIDDEN : offline.hidden ? PAUSE : PAUSE_WHEN_FAILING);
    // A browser has few connections to a server, so a tab in the background holds none open.
    offline.hidden = await refresh({ wait: !document.hidden && offline.hidden }).then(() => true, () => false);
  }
}

function rest(milliseconds) {
  return new Promise((resolve) => {
    document.onvisibilitychange = resolve;
    setTimeout(resolve, milliseconds);
  });
}

// Not `node.id`, which in a form is the field of that name.
const identity = (node) => `${node.nodeName} ${node.getAttribute?.("id") ?? ""}`;
const isContent = (node) => node.nodeType !== Node.TEXT_NODE || node.data.trim();

function patchChildren(old, fresh) {
  const unused = [...old.childNodes];
  const focused = document.activeElement;
  const wanted = [...fresh.childNodes].map((node) => {
    const index = unused.findIndex((each) => identity(each) === identity(node) && !isContent(each) === !isContent(node));
    return index < 0 ? node : patch(unused.splice(index, 1)[0], node);
  });
  for (const node of unused) if (!node.matches?.(".error")) node.remove();
  wanted.forEach((node, index) => {
    if (old.childNodes[index] !== node) old.insertBefore(node, old.childNodes[index] ?? null);
  });
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return old;
  if (old.nodeType !== Node.ELEMENT_NODE) return fresh;
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open" && name !== "aria-busy") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
  return old;
}
