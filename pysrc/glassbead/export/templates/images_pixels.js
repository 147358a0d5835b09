// Converts an image to the encoder's input. The page's image worker imports this file too.

const MAX_SCALE = 8;

/**
 * Squashes an image to a square on a white background. It is halved in stages, which avoids aliasing.
 * @param {ImageBitmap | OffscreenCanvas} image
 * @param {number} size
 */
export function resizeImage(image, size) {
  let side = size;
  while (side < size * MAX_SCALE && side * 2 < Math.min(image.width, image.height)) side *= 2;
  for (; ; side /= 2) {
    const canvas = new OffscreenCanvas(side, side);
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
    context.fillStyle = "white";
    context.fillRect(0, 0, side, side);
    context.imageSmoothingQuality = "high";
    context.drawImage(image, 0, 0, side, side);
    if (side === size) return context;
    image = canvas;
  }
}

/** @param {OffscreenCanvasRenderingContext2D} context */
export function readRgbPixels(context) {
  const { data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  const pixels = new Uint8Array((data.length / 4) * 3);
  for (let index = 0; index < pixels.length; index++) pixels[index] = data[index + Math.floor(index / 3)];
  return pixels;
}
