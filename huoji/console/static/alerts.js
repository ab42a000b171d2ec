// A sound and a desktop notification when a customer begins to wait. Each browser chooses its own.

const EVERY = 3000;
const isOn = (kind) => localStorage.getItem(`alert ${kind}`) === "on";
let audio;

function chime() {
  audio ??= new AudioContext();
  audio.resume();
  [660, 880].forEach((frequency, index) => {
    const start = audio.currentTime + index * 0.15;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio)];
    volume.gain.setValueAtTime(0.25, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  });
}

// It holds none of the customer's words, since a locked screen shows it too.
function notify() {
  const notice = new Notification(document.body.dataset.waiting, { tag: "huoji", renotify: true, icon: "/console/static/icon.svg" });
  notice.onclick = () => window.focus();
}

async function latestWait() {
  const response = await fetch("/console/waiting", { headers: { "Huoji-Script": "1" }, signal: AbortSignal.timeout(20_000) });
  return (await response.json()).latest;
}

// What was announced is shared by the tabs, so that only one of them rings.
async function check() {
  const latest = await latestWait();
  if (latest <= Number(localStorage.getItem("alerted"))) return;
  localStorage.setItem("alerted", latest);
  if (isOn("sound")) chime();
  if (isOn("desktop") && !document.hasFocus()) notify();
}

async function choose(box) {
  const kind = box.dataset.alert;
  if (box.checked && kind === "sound") chime();
  if (box.checked && kind === "desktop") {
    box.checked = (await window.Notification?.requestPermission()) === "granted";
    document.getElementById("alerts-blocked").hidden = box.checked;
  }
  localStorage.setItem("alerted", await latestWait().catch(() => 0));
  localStorage.setItem(`alert ${kind}`, box.checked ? "on" : "off");
}

for (const box of document.querySelectorAll("[data-alert]")) {
  box.checked = isOn(box.dataset.alert);
  box.onchange = () => choose(box);
}
if (document.body.matches(".staffed")) {
  setInterval(() => (isOn("sound") || isOn("desktop")) && check().catch(() => {}), EVERY);
}
