// Making a camera's picture small enough for a bad network.

const AIM = 160_000;
// The longer side and the JPEG quality, tried in turn. Detail goes before size does, so that writing stays legible.
const STEPS = [
  [1280, 0.75],
  [1280, 0.55],
  [1024, 0.5],
  [800, 0.45],
  [560, 0.4],
];

/** The page's policy lets it show these, and no `blob:` address. @param {Blob} blob @returns {Promise<string>} */
export const dataAddress = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

/** Every browser turns an <img> upright, which is not so of createImageBitmap. @param {Blob} file */
async function opened(file) {
  const image = new Image();
  const address = await dataAddress(file);
  await new Promise((resolve, reject) =>
    Object.assign(image, { onload: resolve, onerror: reject, src: address }),
  );
  return image;
}

/** An upright JPEG with no metadata. It throws if the file is no picture. @param {Blob} file */
export async function shrink(file) {
  const image = await opened(file);
  const canvas = document.createElement("canvas");
  /** @type {Blob | null} */
  let small = null;
  for (const [side, quality] of STEPS) {
    const scale = Math.min(1, side / Math.max(image.width, image.height));
    canvas.width = Math.ceil(image.width * scale);
    canvas.height = Math.ceil(image.height * scale);
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.fillStyle = "white"; // What is transparent would turn black.
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.imageSmoothingQuality = "high";
    pen.drawImage(image, 0, 0, canvas.width, canvas.height);
    small = await new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", quality));
    if (small && small.size <= AIM) break;
  }
  if (!small) throw new Error("The picture could not be drawn");
  return small;
}
