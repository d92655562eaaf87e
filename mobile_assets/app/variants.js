// A row of photos that differ only in what is unknown.

import { element, spoken } from "./description.js";
import { newCanvas, show } from "./engine.js";

const SHOWN = 5;
const PAUSE = 350; // milliseconds for the next stroke, which must not wait behind these

export class Variants {
  #round = 0;
  #first = 0;
  #sketch = null;

  constructor(box, row, engine, description, onPick) {
    Object.assign(this, { box, engine, description });
    this.buttons = Array.from({ length: SHOWN }, (_, index) => {
      const pick = () => {
        description.seed = this.#first + index;
        onPick();
      };
      return element("button", { onclick: pick }, newCanvas());
    });
    const more = () => {
      this.#first += SHOWN;
      this.#paint(0);
    };
    row.append(...this.buttons, element("button", { onclick: more }, "More"));
  }

  stop() {
    this.#round++;
  }

  /** With null, the row is emptied. */
  update(sketch) {
    this.stop();
    this.#sketch = sketch;
    this.#first = this.description.seed - (this.description.seed % SHOWN);
    this.box.hidden = !sketch || !this.engine.model.colours || !this.description.unknown.length;
    if (this.box.hidden) for (const button of this.buttons) button.firstChild.width = 1;
    else this.#paint(PAUSE);
  }

  async #paint(pause) {
    const round = ++this.#round;
    this.buttons.forEach((button, index) => button.setAttribute("aria-pressed", this.#first + index === this.description.seed));
    await new Promise((resolve) => setTimeout(resolve, pause));
    for (const [index, button] of this.buttons.entries()) {
      if (round !== this.#round) return;
      const request = this.description.request(this.#first + index);
      const { photo, guess } = await this.engine.paint(this.#sketch, request.array);
      if (round !== this.#round) return;
      show(button.firstChild, photo, 3);
      const { seed, guessed } = request.making(guess);
      const words = Object.entries(guessed).map(([feature, word]) => `${spoken(word)} ${feature}`);
      button.title = seed ? `Guess ${seed}: ${words.join(", ")}` : "The colours that the sketch suggests";
      button.setAttribute("aria-label", button.title);
    }
  }
}
