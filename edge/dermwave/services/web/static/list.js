// The list of moles. The Pi writes each card; only those that changed are put in anew.

import * as outbox from "./outbox.js";
import { ask } from "./server.js";

const $ = (id) => document.getElementById(id);
const step = Number(document.querySelector("main").dataset.count);
let count = step;
let shown = new Map();
let latest = 0;
let toOpen = null;

export const filter = () => ({ q: $("search").value, uncleared: $("uncleared").checked ? "yes" : "" });

/** Runs the work. If it fails, says why, and offers to run it again. */
export async function attempt(work) {
  try {
    await work();
    $("trouble").hidden = true;
  } catch (error) {
    $("trouble").querySelector("p").textContent = error.message;
    $("trouble").querySelector("button").onclick = () => attempt(error.status === 404 ? refresh : work);
    $("trouble").hidden = false;
    $("trouble").scrollIntoView({ block: "nearest" });
  }
}

export async function refresh() {
  const [turn, judged] = [++latest, outbox.judgedEntries()];
  const answer = await ask("GET", "/moles", { ...filter(), count });
  if (turn !== latest) return;
  showLost(outbox.reconcile(judged, answer));
  [$("saving").hidden, $("not-saving").hidden] = [!answer.saves, answer.saves];
  render(answer.cards);
  $("more").hidden = !answer.has_more;
  $("empty").hidden = shown.size > 0;
  $("empty").textContent = Object.values(filter()).some(Boolean) ? "No mole matches." : "No photo yet.";
}

export function search() {
  count = step;
  return refresh();
}

export function more() {
  count += 2 * step;
  return refresh();
}

/** Opens this mole's card alone, whatever was being searched for. */
export function reveal(id) {
  toOpen = id;
  $("search").value = "";
  $("uncleared").checked = false;
  return refresh();
}

function showLost(moles) {
  for (const textContent of moles) $("lost").querySelector("ul").append(Object.assign(document.createElement("li"), { textContent }));
  if (moles.length) $("lost").hidden = false;
}

function render(cards) {
  const before = shown;
  shown = new Map(cards.map(([id, html]) => [id, updated(before.get(id), html)]));
  for (const [id, { card }] of before) if (shown.get(id)?.card !== card) card.remove();
  [...shown.values()].forEach(({ card }, place) => {
    if ($("moles").children[place] !== card) $("moles").insertBefore(card, $("moles").children[place] ?? null);
  });
  if (!shown.has(toOpen)) return;
  for (const [id, { card }] of shown) card.open = id === toOpen;
  const { card } = shown.get(toOpen);
  ($("lost").hidden ? card : $("lost")).scrollIntoView({ block: "nearest" });
  $("spoken").textContent = card.querySelector("summary").innerText;
  toOpen = null;
}

function updated(old, html) {
  if (old?.html === html) return old;
  const card = Object.assign(document.createElement("div"), { innerHTML: html }).firstElementChild;
  card.open = old?.card.open ?? false;
  return { html, card };
}
