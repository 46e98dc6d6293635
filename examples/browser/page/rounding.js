// As dermwave rounds a score: to the threshold's places, and never across it.
export function scoreText(score, threshold, thresholdText) {
  const places = thresholdText.split(".")[1].length;
  const step = 10 ** -places;
  let shown = Number(score.toFixed(places));
  if (score < threshold) shown = Math.min(shown, Number(thresholdText) - step);
  else if (shown < threshold) shown += step;
  return shown.toFixed(places);
}
