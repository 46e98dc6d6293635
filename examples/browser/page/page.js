import { decode, judge, load } from "./judge.js";
import { scoreText } from "./rounding.js";

const $ = (id) => document.getElementById(id);
const { words, reasons, threshold, thresholdText } = JSON.parse($("facts").textContent);
const NO_MODEL = "The model could not be loaded. Connect to the network, and load this page again.";
const UNREADABLE = "This browser cannot read the file. It may be damaged, or a HEIC or TIFF: use a JPEG or PNG.";

const session = load("portable.onnx").catch(() => null);
session.then(async (loaded) => {
  $("status").textContent = loaded ? "Ready. It needs no network while this page stays open." : NO_MODEL;
  if (!loaded || !navigator.serviceWorker) return; // Only HTTPS and localhost may keep a page.
  await navigator.serviceWorker.register("offline.js");
  await navigator.serviceWorker.ready;
  $("status").textContent = "Ready. It now opens with no network too.";
});

function show(file, { verdict, score = NaN, reason = 0 }) {
  const { title, advice } = words.verdicts[verdict] ?? { title: words.waiting };
  $("result").hidden = false;
  $("result").dataset.verdict = verdict;
  $("verdict").textContent = title;
  $("reason").textContent = verdict === "error" ? UNREADABLE : reasons[reason];
  $("advice").textContent = advice ?? "";
  $("score").textContent = Number.isNaN(score)
    ? ""
    : words.score.replace("{score}", scoreText(score, threshold, thresholdText)).replace("{threshold}", thresholdText);
  $("name").textContent = file.name;
  $("photo").hidden = verdict === "waiting" || verdict === "error";
  URL.revokeObjectURL($("photo").src);
  if (!$("photo").hidden) $("photo").src = URL.createObjectURL(file);
}

let latest;
async function answer({ target }) {
  const [file] = target.files;
  if (!file) return;
  latest = file;
  target.value = ""; // So that the same file can be chosen again.
  show(file, { verdict: "waiting" });
  if (!(await session)) return void ($("result").hidden = true);
  const judged = await decode(file)
    .then(async (pixels) => judge(await session, pixels))
    .catch(() => ({ verdict: "error" }));
  // A slow answer must not appear in place of a later photo's.
  if (file === latest) show(file, judged);
}

$("take").addEventListener("change", answer);
$("choose").addEventListener("change", answer);
