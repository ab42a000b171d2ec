// Finds web addresses in plain text, where Chinese may be in an address or right beside it.

const HAN = /\p{Script=Han}/u;
const ADDRESS = /https?:\/\/[\p{L}\p{M}\p{N}_.~:/?#@!$&*+,;=%()[\]|-]+/gu;
// Chinese that follows a Latin letter, a digit or a comma, and has no more of an address after it.
const PROSE = /^(\P{Script=Han}*[a-z\d,.;!)])\p{Script=Han}(?!.*[/=]|.*\.[a-z])/iu;
const BARE_HOST = /^(https?:\/\/[\w.:-]*\.[a-z\d:]+)\p{Script=Han}/iu;

function trimmed(address) {
  const plain = address.replace(/[.,;:!?*([]+$/, "");
  const closes = plain.split(/[)\]]/).length > plain.split(/[([]/).length;
  return closes ? trimmed(plain.replace(/[)\]][^)\]]*$/, "")) : plain;
}

// Whoever writes 请看https://… puts no space after the address either.
export function findLinks(text) {
  return [...text.matchAll(ADDRESS)].map(({ 0: found, index }) => {
    const cut = found.match(BARE_HOST) ?? (HAN.test(text[index - 1] ?? "") ? found.match(PROSE) : null);
    return { index, address: trimmed(cut?.[1] ?? found) };
  });
}

export function linkify(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest("a")) nodes.push(walker.currentNode);
  for (const node of nodes) {
    for (const { index, address } of findLinks(node.data).reverse()) {
      const words = node.splitText(index);
      words.splitText(address.length);
      words.replaceWith(Object.assign(document.createElement("a"), { href: address, textContent: address }));
    }
  }
}
