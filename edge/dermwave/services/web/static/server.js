// Asks the Pi. Every request ends: with an answer, or with an error whose message gives the next step.

const SILENCE_MS = 20_000;
const NO_ANSWER = "No answer from the Pi. Check that it is on, and that this phone is on its Wi-Fi.";
const NOT_LET_IN = "The Pi no longer knows this phone. Scan its QR code again.";

export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

/** This phone's time, with its zone. A Pi with no network does not know the date. */
export function now() {
  const east = -new Date().getTimezoneOffset();
  const clock = (time) => new Date(time + 60_000 * east).toISOString().slice(0, 19);
  return `${clock(Date.now())}${east < 0 ? "-" : "+"}${new Date(60_000 * Math.abs(east)).toISOString().slice(11, 16)}`;
}

/** Resolves to JSON or a Blob. Unlike `fetch`, this can tell a slow upload from one that has stopped. */
export async function ask(method, path, query = {}, body = null) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "blob" });
  await new Promise((ended) => {
    let timer;
    const wait = () => {
      clearTimeout(timer);
      timer = setTimeout(() => request.abort(), SILENCE_MS);
    };
    request.onprogress = request.upload.onprogress = wait;
    request.onloadend = () => ended(clearTimeout(timer));
    request.open(method, `${path}?${new URLSearchParams(query)}`);
    request.send(body);
    wait();
  });
  const { status, response } = request;
  const answer = response?.type.includes("json") ? JSON.parse(await response.text()) : response;
  if (status === 200) return answer;
  const reason = answer?.reason && `${answer.reason[0].toUpperCase()}${answer.reason.slice(1)}.`;
  throw Object.assign(new Error(status === 401 ? NOT_LET_IN : (reason ?? NO_ANSWER)), { status });
}

export function showBlob(image, blob) {
  URL.revokeObjectURL(image.src);
  image.src = URL.createObjectURL(blob);
  image.hidden = false;
}
