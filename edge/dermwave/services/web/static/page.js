// What each button does. A button names its action in `data-do`.

import { aim } from "./camera.js";
import { attempt, filter, more, refresh, reveal, search } from "./list.js";
import * as outbox from "./outbox.js";
import { ask, newId, showBlob } from "./server.js";

const $ = (id) => document.getElementById(id);
const viewer = $("viewer");
const BY_URGENCY = Object.entries({
  suspicious: "suspicious",
  unusable: "cannot be judged",
  error: "cannot be read",
  not_suspicious: "not suspicious",
});
let pickingFor = null;
let batch = [];

const moleOf = (card) => ({ mole_id: card.dataset.mole, mole: card.dataset.name });
const newMole = () => ({ mole_id: newId(), mole: $("name").value.trim() });

function pick(input, card) {
  pickingFor = card && moleOf(card);
  input.click();
}

/** Unnamed photos are a mole each. The name is cleared, so that it cannot pass to the next patient. */
function receive(files, chosen) {
  if (!files.length) return;
  const named = chosen ?? ($("name").value.trim() ? newMole() : null);
  for (const file of files) outbox.add(file, named ?? newMole());
  if (!chosen) $("name").value = "";
  $("outbox").scrollIntoView({ block: "nearest" });
}

/** Counts the photos that were sent in one go, and names the mole that most needs a look. */
function worstOfBatch(answer) {
  batch.unshift(answer);
  const groups = BY_URGENCY.map(([verdict, words]) => [batch.filter((each) => each.verdict === verdict), words]);
  const found = groups.filter(([answers]) => answers.length);
  $("tally").hidden = batch.length < 2;
  $("tally").textContent = `${batch.length} photos: ${found.map(([{ length }, words]) => `${length} ${words}`).join(", ")}.`;
  if (!outbox.isBusy()) batch = [];
  const [[[worst]]] = found;
  return worst.mole_id;
}

const amend = (method, path, query, opened) =>
  attempt(() => ask(method, path, query).then(() => (opened ? reveal(opened) : refresh())));

async function showPicture(kind) {
  const [{ photo }, image, status] = [viewer.dataset, viewer.querySelector("img"), viewer.querySelector("p")];
  status.textContent = "Loading…";
  const picture = await ask("GET", `/photos/${photo}/${kind}`).catch((error) => error);
  if (photo !== viewer.dataset.photo) return;
  status.textContent = picture.message ?? (kind === "explanation" ? "This is for this one photo. The mole's verdict is on its card." : "");
  if (picture instanceof Blob) showBlob(image, picture);
}

const actions = {
  take: (card) => pick($("take"), card),
  choose: (card) => pick($("choose"), card),
  aim(card) {
    const mole = card ? moleOf(card) : newMole();
    aim(mole, () => {
      if (!card && $("name").value.trim() === mole.mole) $("name").value = "";
      attempt(() => reveal(mole.mole_id));
    });
  },
  more: () => attempt(more),
  noted() {
    $("lost").hidden = true;
    $("lost").querySelector("ul").replaceChildren();
  },
  export: () =>
    attempt(async () => {
      const href = URL.createObjectURL(await ask("GET", "/records.csv", filter()));
      Object.assign(document.createElement("a"), { href, download: "dermwave-records.csv" }).click();
    }),
  clear: () => confirm("Clear the whole list? This cannot be undone.") && amend("DELETE", "/moles"),

  rename({ dataset }) {
    const mole = prompt("The patient, and where the mole is:", dataset.name);
    if (mole !== null) amend("PATCH", `/moles/${dataset.mole}`, { mole });
  },
  join: ({ dataset }, { other }) => amend("PATCH", `/moles/${dataset.mole}`, { join: other }, other),
  deleteMole(card) {
    const question = `Delete “${card.querySelector("h3").textContent}” with all its photos? This cannot be undone.`;
    if (confirm(question)) amend("DELETE", `/moles/${card.dataset.mole}`);
  },
  save(_, { photos }) {
    for (const id of photos.split(" ")) outbox.sendAgain(id) || amend("POST", `/photos/${id}`);
  },

  view(card, { photo, verdict }) {
    viewer.dataset.photo = photo;
    viewer.querySelector("img").hidden = true;
    viewer.querySelector("p").textContent = "";
    viewer.querySelector("[data-do=explain]").hidden = !verdict.endsWith("suspicious");
    viewer.querySelector("[data-do=separate]").hidden = card.querySelectorAll("[data-photo]").length < 2;
    viewer.showModal();
    if (verdict !== "error") showPicture("outline");
  },
  explain: () => showPicture("explanation"),
  separate() {
    const mole = { mole_id: newId(), mole: prompt("Which mole is it of? It gets its own verdict.", "") };
    if (mole.mole !== null) amend("PATCH", `/photos/${viewer.dataset.photo}`, mole, mole.mole_id);
  },
  deletePhoto: () =>
    confirm("Delete this photo? This cannot be undone.") && amend("DELETE", `/photos/${viewer.dataset.photo}`),
};

addEventListener("click", ({ target }) => {
  const button = target.closest("[data-do]");
  if (button) actions[button.dataset.do](button.closest("[data-mole]"), button.dataset);
});
for (const input of [$("take"), $("choose")]) {
  input.addEventListener("change", () => {
    receive([...input.files], pickingFor);
    [input.value, pickingFor] = ["", null];
  });
}
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const card = event.target.closest?.("[data-mole][open]");
  receive([...event.dataTransfer.files], card && moleOf(card));
});
document.querySelector("search").addEventListener("input", () => attempt(search));
document.addEventListener("visibilitychange", () => document.hidden || attempt(refresh));
addEventListener("online", outbox.retry);
outbox.events.addEventListener("judged", ({ detail }) => attempt(() => reveal(worstOfBatch(detail))));

history.replaceState(null, "", "/"); // A cookie has the token now, and it need not be on show.
attempt(refresh);
outbox.resume().then(() => outbox.judgedEntries().length && attempt(refresh));
