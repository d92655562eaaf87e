// The main thread's side of worker.js.

export class Engine {
  #worker = new Worker("worker.js");
  #waiting = new Map();
  #count = 0;

  constructor(model) {
    this.model = model;
    this.#worker.onmessage = ({ data: { id, result, error } }) => {
      const { resolve, reject } = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error) reject(new Error(error));
      else resolve(result);
    };
    this.#worker.onerror = () => this.#waiting.forEach(({ reject }) => reject(new Error("the worker stopped")));
    this.ready = this.#ask("ready");
  }

  /** The sketch, its landmarks and its photo; or null if there is no face. */
  translate({ picture, framed }, description) {
    const given = { picture, framed, description, leastConfidence: this.model.least_confidence };
    return this.#ask("translate", given, [picture, framed].filter(Boolean));
  }

  paint(sketch, description) {
    return this.#ask("paint", { sketch, description });
  }

  #ask(job, given = {}, transferred = []) {
    const id = this.#count++;
    this.#worker.postMessage({ id, job, ...given }, transferred);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }
}

/** Shows a graph's square of grey or RGB bytes on a canvas. */
export function show(canvas, bytes, channels) {
  const side = Math.sqrt(bytes.length / channels);
  const image = new ImageData(side, side);
  const step = channels === 3 ? 1 : 0;
  for (let i = 0, j = 0; i < bytes.length; i += channels, j += 4) {
    image.data[j] = bytes[i];
    image.data[j + 1] = bytes[i + step];
    image.data[j + 2] = bytes[i + 2 * step];
    image.data[j + 3] = 255;
  }
  if (canvas.width !== side || canvas.height !== side) canvas.width = canvas.height = side;
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}

export function newCanvas(width = 1, height = 1) {
  return Object.assign(document.createElement("canvas"), { width, height });
}

export function toPng(canvas) {
  return new Promise((resolve) => canvas.toBlob(resolve, "image/png"));
}
