// Holds each photo until the Pi has saved it, and sends them one at a time.
// An entry has the Pi's `run` once it is judged. If the Pi restarts before saving it, it is sent again.

import { ask, newId, now, showBlob } from "./server.js";
import * as shelf from "./shelf.js";

const maxBytes = Number(document.querySelector("main").dataset.maxBytes);
const TOO_LARGE = `The photo is larger than ${maxBytes >> 20} MB. Set the camera to a smaller size.`;
const entries = new Map();
let queue = Promise.resolve();
let lastList = null;

/** Fires "judged", with the Pi's answer as its detail. */
export const events = new EventTarget();
export const isBusy = () => [...entries.values()].some(({ row, trouble }) => row && !trouble);
export const judgedEntries = () => [...entries.values()].filter((entry) => !entry.row);

export function add(file, mole) {
  const entry = { file, label: { id: newId(), name: file.name, time: now(), ...mole } };
  entries.set(entry.label.id, entry);
  shelf.put(entry);
  send(entry);
}

export async function resume() {
  const kept = (await shelf.all()).sort((a, b) => a.label.time.localeCompare(b.label.time));
  for (const entry of kept.filter(({ label }) => !entries.has(label.id))) {
    entries.set(entry.label.id, entry);
    if (!entry.run) send(entry);
  }
}

export const sendAgain = (id) => entries.has(id) && send(entries.get(id));

/** Brings entries that were judged before the list was asked for into line with it. Returns the moles that a restart lost. */
export function reconcile(judged, list) {
  const lost = lostSince(lastList, list);
  lastList = list;
  for (const entry of judged.filter(({ row, label }) => !row && entries.has(label.id))) {
    const listed = list.unsaved[entry.label.id];
    if (!listed && entry.run === list.run) forget(entry); // It was saved or deleted since.
    else if (!listed && lost.has(entry.label.mole_id)) forget(entry); // Part of a mole's photos could clear it.
    else if (!listed) send(entry);
    else if (listed.mole_id !== entry.label.mole_id || listed.mole !== entry.label.mole) {
      Object.assign(entry.label, { mole_id: listed.mole_id, mole: listed.mole });
      shelf.put(entry);
    }
  }
  return [...lost.values()];
}

/** By their ids, the moles with a photo that neither the Pi nor this page has any longer. */
function lostSince(before, now) {
  const unsaved = before && before.run !== now.run ? Object.entries(before.unsaved) : [];
  const gone = unsaved.filter(([id]) => !entries.has(id) && !now.unsaved[id]);
  return new Map(gone.map(([, { mole_id, summary }]) => [mole_id, summary]));
}

export function retry() {
  for (const entry of entries.values()) if (entry.trouble) send(entry);
}

function send(entry) {
  show(entry, null);
  return (queue = queue.then(() => entry.row && !entry.trouble && upload(entry)));
}

async function upload(entry) {
  if (entry.file.size >= maxBytes) return show(entry, TOO_LARGE);
  try {
    const answer = await ask("POST", "/photos", entry.label, entry.file);
    entry.run = answer.run;
    removeRow(entry);
    if (answer.saved) forget(entry);
    else shelf.put(entry);
    events.dispatchEvent(new CustomEvent("judged", { detail: answer }));
  } catch (error) {
    // With no answer at all, those behind it need not each wait to hear the same.
    const failed = error.status ? [entry] : [...entries.values()].filter(({ row }) => row);
    for (const each of failed) show(each, error.message);
  }
}

function show(entry, trouble) {
  if (!entry.row) {
    entry.row = document.getElementById("unsent").content.firstElementChild.cloneNode(true);
    entry.row.querySelector("h3").textContent = entry.label.mole || entry.label.name;
    showBlob(entry.row.querySelector("img"), entry.file);
    const [again, discard] = entry.row.querySelectorAll("button");
    again.onclick = retry;
    discard.onclick = () => confirm("Discard this photo?") && forget(entry);
    document.getElementById("outbox").append(entry.row);
  }
  entry.trouble = trouble;
  entry.row.querySelector("p").textContent = trouble ?? "Looking…";
  entry.row.querySelector(".actions").hidden = !trouble;
  entry.row.querySelector("button").hidden = trouble === TOO_LARGE;
}

function removeRow(entry) {
  URL.revokeObjectURL(entry.row?.querySelector("img").src);
  entry.row?.remove();
  entry.row = null;
}

function forget(entry) {
  removeRow(entry);
  entries.delete(entry.label.id);
  shelf.remove(entry.label.id);
}

addEventListener("beforeunload", (event) => document.querySelector("#outbox .card") && event.preventDefault());
