// Where the chat is shown: as a page of its own, or in the bubble on the shop's site (see widget.js).

const KEY = "huoji";

// The content security policy lets only a listed site be the parent.
function ask(name, value) {
  const { port1, port2 } = new MessageChannel();
  parent.postMessage({ ask: name, value }, "*", [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

async function inBubble() {
  return {
    ...(await ask("start")),
    keep: (changes) => ask("keep", changes),
    page: () => ask("page"),
    close: () => ask("close"),
    announce: () => ask("news"),
  };
}

function onOwnPage() {
  let kept = {};
  try {
    kept = JSON.parse(localStorage.getItem(KEY)) ?? {};
  } catch {}
  function keep(changes) {
    try {
      localStorage.setItem(KEY, JSON.stringify({ ...JSON.parse(localStorage.getItem(KEY)), ...changes }));
    } catch {} // The browser keeps nothing, or has no room for a photo.
  }
  // The page spends a link code, not the request for it, so that a link preview cannot.
  const address = new URL(location);
  const code = address.searchParams.get("start");
  address.searchParams.delete("start");
  history.replaceState(null, "", address);
  return { kept, code, keep, page() {}, close() {}, announce() {} };
}

export const host = parent !== window ? await inBubble() : onOwnPage();
