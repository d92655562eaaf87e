// Runs the two .tflite graphs off the main thread. Not a module: LiteRT.js needs importScripts.

const loading = (async () => {
  const litert = await import("./litert.js");
  await litert.loadLiteRt("./");
  const [aligner, generator] = await Promise.all(
    ["aligner", "generator"].map((name) => litert.loadAndCompile(`${name}.tflite`, { accelerator: "wasm" })),
  );
  return { Tensor: litert.Tensor, aligner, generator };
})();

async function run(name, arrays) {
  const { Tensor, [name]: model } = await loading;
  const inputs = {};
  for (const { name, shape } of model.getInputDetails()) inputs[name] = new Tensor(arrays[name], shape);
  const outputs = await model.run(inputs);
  const results = {};
  for (const [name, tensor] of Object.entries(outputs)) results[name] = tensor.toTypedArray();
  for (const tensor of [...Object.values(inputs), ...Object.values(outputs)]) tensor.delete();
  return results;
}

async function sideOf(name) {
  return (await loading)[name].getInputDetails()[0].shape[1];
}

const squares = new Map();

/** The picture in grey on a white square: fitted with its proportions kept, or stretched. */
function onSquare(picture, side, stretched) {
  if (!squares.has(side)) {
    squares.set(side, new OffscreenCanvas(side, side).getContext("2d", { willReadFrequently: true }));
  }
  const square = squares.get(side);
  const scale = side / Math.max(picture.width, picture.height);
  const [width, height] = [picture.width, picture.height].map((one) => (stretched ? side : Math.round(one * scale)));
  const [left, top] = [(side - width) >> 1, (side - height) >> 1];
  square.fillStyle = "white";
  square.fillRect(0, 0, side, side);
  square.imageSmoothingQuality = scale < 0.5 ? "high" : "low";
  square.drawImage(picture, left, top, width, height);
  const rgba = square.getImageData(0, 0, side, side).data;
  const grey = new Uint8Array(side * side);
  for (let i = 0, j = 0; i < grey.length; i++, j += 4) {
    grey[i] = (77 * rgba[j] + 150 * rgba[j + 1] + 29 * rgba[j + 2] + 128) >> 8;
  }
  return { grey, toPicture: (x, y) => [(x * side - left) / width, (y * side - top) / height] };
}

const jobs = {
  ready: () => loading.then(() => true),

  /** `framed`, if given, is the sketch to use, and `picture` only has to show a face. */
  async align({ picture, framed }) {
    const page = onSquare(picture, await sideOf("aligner"));
    const found = await run("aligner", { page: page.grey });
    const sketch = framed ? onSquare(framed, framed.width, true).grey : found.sketch;
    picture.close();
    framed?.close();
    const [a, b, c, d, e, f] = found.landmarks;
    const landmarks = [page.toPicture(a, b), page.toPicture(c, d), page.toPicture(e, f)];
    return { sketch, confidence: found.confidence[0], landmarks };
  },

  paint: ({ sketch, description }) => run("generator", { sketch, description }),

  async translate({ description, leastConfidence, ...pictures }) {
    const found = await jobs.align(pictures);
    if (!(found.confidence >= leastConfidence)) return null;
    return { ...found, ...(await jobs.paint({ sketch: found.sketch, description })) };
  },
};

let queue = Promise.resolve();
self.onmessage = ({ data: { id, job, ...given } }) => {
  queue = queue
    .then(() => jobs[job](given))
    .then(
      (result) => self.postMessage({ id, result }),
      (error) => self.postMessage({ id, error: String(error) }),
    );
};
