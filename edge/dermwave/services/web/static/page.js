const WORDS = {
  waiting: ["Looking…", ""],
  suspicious: ["Suspicious", "Have a doctor look at this mole. Many moles that get this answer are not melanoma."],
  not_suspicious: ["Not suspicious in this photo", "This does not rule out melanoma. See a doctor if the mole changes, bleeds or worries you."],
  unusable: ["This photo cannot be judged", ""],
  error: ["That did not work", ""],
};
const token = new URLSearchParams(location.search).get("token");
const $ = (id) => document.getElementById(id);
const post = (path, body) => fetch(path, { method: "POST", body, headers: token ? { Authorization: `Bearer ${token}` } : {} });

function show({ image, verdict, score, reason, threshold, picture, score_text, threshold_text }) {
  const [title, advice] = WORDS[verdict];
  $("result").hidden = false;
  $("result").dataset.verdict = verdict;
  $("verdict").textContent = title;
  $("advice").textContent = reason ? `${reason[0].toUpperCase()}${reason.slice(1)}.` : advice;
  $("name").textContent = image ?? "";
  $("scale").hidden = score == null;
  $("picture").hidden = !picture;
  if (picture) $("picture").src = `data:image/png;base64,${picture}`;
  if (score == null) return;
  $("score-bar").style.width = `${100 * score}%`;
  $("threshold-mark").style.left = `${100 * threshold}%`;
  $("score").textContent = `Score ${score_text}; suspicious from ${threshold_text}. The score is not your risk.`;
}

let latest = 0;
async function judge(path, image, body) {
  const turn = ++latest;
  if ($("viewfinder")) $("viewfinder").hidden = true;
  show({ verdict: "waiting", image });
  const answer = await post(`${path}?explain`, body)
    .then((response) => response.json())
    .catch(() => ({ verdict: "error", reason: "no answer; check the connection, and that the photo is under 32 MB" }));
  // A slow answer must not appear under a later photo's name.
  if (turn === latest) show({ ...answer, image });
}

$("photo").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  if (file) judge("/predict", file.name, file).then(() => (target.value = ""));
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const [file] = event.dataTransfer.files;
  if (file) judge("/predict", file.name, file);
});

$("capture")?.addEventListener("click", () => judge("/camera", "camera"));
$("aim")?.addEventListener("click", async () => {
  if (!$("viewfinder").hidden) return;
  latest++;
  $("result").hidden = true;
  $("viewfinder").hidden = false;
  while (!$("viewfinder").hidden) {
    const response = await post("/camera/preview").catch(() => null);
    if (!response?.ok) {
      $("viewfinder").hidden = true;
      return show({ verdict: "error", reason: "no picture from the camera" });
    }
    const previous = $("preview").src;
    $("preview").src = URL.createObjectURL(await response.blob());
    URL.revokeObjectURL(previous);
    await new Promise((resume) => setTimeout(() => requestAnimationFrame(resume), 100));
  }
});
