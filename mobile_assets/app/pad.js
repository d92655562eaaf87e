// The drawing pad: strokes over an optional picture, by finger, stylus, mouse or keyboard.

import { newCanvas } from "./engine.js";

const WIDTHS = { pen: 4, eraser: 36 };
const KEY_STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Pad {
  tool = "pen";
  strokes = [];
  #picture = null;
  #isFramed = false;
  #pointer = null;
  #stroke = null;

  constructor(canvas, tip, onChange) {
    Object.assign(this, { canvas, tip, onChange });
    this.context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
    this.#listenToPointers();
    this.#listenToKeys();
    this.#redraw();
  }

  get isEmpty() {
    return !this.#picture && !this.strokes.length;
  }

  /** A framed picture is the aligner's square, which the pad stretches back to 4 by 5. */
  load(picture = null, isFramed = false, strokes = []) {
    [this.#picture, this.#isFramed, this.strokes, this.#stroke] = [picture, isFramed, strokes, null];
    this.#redraw();
  }

  undo() {
    this.strokes.pop();
    this.#stroke = null;
    this.#redraw();
    this.onChange();
  }

  /** What the engine needs. A framed picture is not resampled on its way there. */
  async snapshot() {
    const picture = createImageBitmap(this.canvas);
    if (!this.#isFramed) return { picture: await picture };
    const square = newCanvas(this.#picture.width, this.#picture.height);
    const context = square.getContext("2d", { willReadFrequently: true });
    context.scale(square.width / this.canvas.width, square.height / this.canvas.height);
    this.#drawAll(context);
    return { picture: await picture, framed: await createImageBitmap(square) };
  }

  #redraw() {
    this.#drawAll(this.context);
  }

  #drawAll(context) {
    const { width, height } = this.canvas;
    context.fillStyle = "white";
    context.fillRect(0, 0, width, height);
    if (this.#picture) {
      const picture = this.#picture;
      const scale = Math.min(width / picture.width, height / picture.height);
      const [wide, tall] = this.#isFramed ? [width, height] : [picture.width * scale, picture.height * scale];
      context.drawImage(picture, (width - wide) / 2, (height - tall) / 2, wide, tall);
    }
    for (const stroke of this.strokes) stroke.points.forEach((_, index) => drawSegment(context, stroke, index));
  }

  #begin(point) {
    this.#stroke = { tool: this.tool, points: [] };
    this.strokes.push(this.#stroke);
    this.#extend(point);
  }

  #extend(point) {
    if (this.#stroke) drawSegment(this.context, this.#stroke, this.#stroke.points.push(point) - 1);
  }

  #end() {
    if (!this.#stroke) return;
    this.#stroke = null;
    this.onChange();
  }

  #listenToPointers() {
    const canvas = this.canvas;
    const place = (event) => {
      const box = canvas.getBoundingClientRect();
      const scale = canvas.width / box.width;
      const pressure = event.pointerType === "pen" ? 0.4 + 1.2 * event.pressure : 1;
      return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale, pressure];
    };
    // Or a quick stroke counts as a fling, and the next tap on a button only stops it.
    canvas.addEventListener("touchstart", (event) => event.preventDefault(), { passive: false });
    canvas.onpointerdown = (event) => {
      if (this.#stroke || event.button) return; // a second finger, a palm, or a right click
      canvas.setPointerCapture((this.#pointer = event.pointerId));
      this.#begin(place(event));
    };
    canvas.onpointermove = (event) => {
      if (event.pointerId !== this.#pointer) return;
      const events = event.getCoalescedEvents?.() ?? [];
      for (const one of events.length ? events : [event]) this.#extend(place(one));
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      if (event.pointerId !== this.#pointer) return;
      this.#pointer = null;
      this.#end();
    };
  }

  #listenToKeys() {
    const { canvas, tip } = this;
    let [x, y] = [canvas.width / 2, canvas.height / 2];
    canvas.onkeydown = (event) => {
      if (event.key in KEY_STEPS) {
        const [right, down] = KEY_STEPS[event.key].map((step) => step * (event.shiftKey ? 30 : 6));
        x = Math.min(Math.max(x + right, 0), canvas.width);
        y = Math.min(Math.max(y + down, 0), canvas.height);
        this.#extend([x, y, 1]);
      } else if (event.key !== " ") return;
      else if (this.#stroke) this.#end();
      else this.#begin([x, y, 1]);
      event.preventDefault();
      tip.hidden = false;
      tip.style.left = `${(100 * x) / canvas.width}%`;
      tip.style.top = `${(100 * y) / canvas.height}%`;
    };
    canvas.onblur = () => {
      tip.hidden = true;
      this.#end();
    };
  }
}

function drawSegment(context, { tool, points }, index) {
  const [[fromX, fromY], [x, y, pressure]] = [points[Math.max(0, index - 1)], points[index]];
  context.strokeStyle = tool === "pen" ? "#222" : "white";
  context.lineWidth = WIDTHS[tool] * pressure;
  context.lineCap = "round";
  context.beginPath();
  context.moveTo(fromX, fromY);
  context.lineTo(x + 0.01, y); // a line of no length would leave no dot
  context.stroke();
}
