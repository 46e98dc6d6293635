// The viewfinder of the Pi's own camera.

import { ask, newId, now, showBlob } from "./server.js";

const dialog = document.getElementById("viewfinder");
const [capture, reconnect] = dialog.querySelectorAll("button");
let session = 0;

function say(message, state) {
  dialog.querySelector("p").textContent = message;
  capture.hidden = state === "failed";
  capture.disabled = state !== "live";
  reconnect.hidden = state !== "failed";
  if (state === "failed") dialog.querySelector("img").hidden = true;
}

async function preview() {
  const own = ++session;
  const isWanted = () => dialog.open && own === session;
  say("Starting the camera…", "busy");
  try {
    while (isWanted()) {
      const frame = await ask("POST", "/camera/preview");
      if (!isWanted()) return;
      showBlob(dialog.querySelector("img"), frame);
      say("Centre the mole.", "live");
      await new Promise((resume) => setTimeout(() => requestAnimationFrame(resume), 100));
    }
  } catch (error) {
    if (isWanted()) say(error.message, "failed");
  }
}

export function aim(mole, onJudged) {
  dialog.querySelector("h2").textContent = mole.mole;
  dialog.querySelector("img").hidden = true; // It may show the patient before.
  reconnect.onclick = preview;
  capture.onclick = async () => {
    const own = ++session;
    say("Hold still…", "busy");
    try {
      await ask("POST", "/camera", { id: newId(), time: now(), ...mole });
      if (own === session) dialog.close();
      onJudged();
    } catch (error) {
      if (own === session) say(error.message, "failed");
    }
  };
  dialog.showModal();
  preview();
}
