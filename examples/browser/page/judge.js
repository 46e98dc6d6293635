// All that a JavaScript program needs: from a photo's file to the portable graph's answer.
import * as ort from "./ort.js";

const VERDICTS = ["not_suspicious", "suspicious", "unusable"];
const MOST_PIXELS = 4096 * 4096; // Safari draws on no larger canvas.

ort.env.wasm.numThreads = 1;

export const load = (url) => ort.InferenceSession.create(url);

// The browser turns the photo upright by its EXIF tag, and converts it to sRGB.
export async function decode(file) {
  const bitmap = await createImageBitmap(file);
  const scale = Math.min(1, Math.sqrt(MOST_PIXELS / (bitmap.width * bitmap.height)));
  const [width, height] = [bitmap.width, bitmap.height].map((side) => Math.floor(side * scale));
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  const rgba = context.getImageData(0, 0, width, height).data;
  const rgb = new Uint8Array(3 * width * height);
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = rgba[from];
    rgb[to + 1] = rgba[from + 1];
    rgb[to + 2] = rgba[from + 2];
  }
  return { rgb, width, height };
}

export async function judge(session, { rgb, width, height }) {
  const { score, verdict, reason } = await session.run({ image: new ort.Tensor("uint8", rgb, [height, width, 3]) });
  return { verdict: VERDICTS[verdict.data[0]], score: score.data[0], reason: Number(reason.data[0]) };
}
