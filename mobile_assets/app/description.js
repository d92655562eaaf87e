// What the witness said, as swatches. Words, colours and the seeds' guesses come from the manifest.

const FEATURES = ["skin", "hair", "eyes"];
export const spoken = (word) => word.replace("-", " ");

export class Description {
  given = {};
  seed = 0;

  constructor(model, box, onChange) {
    Object.assign(this, { model, box });
    for (const [feature, words] of Object.entries(model.colours ?? {})) box.append(swatches(feature, words));
    box.onchange = ({ target: { name, value } }) => {
      const given = { ...this.given, [name]: value };
      if (!value) delete given[name];
      this.set(given, this.seed);
      onChange();
    };
  }

  get unknown() {
    return FEATURES.filter((feature) => !this.given[feature]);
  }

  /** Words that this model does not know, as after a change of model, are dropped. */
  set(given = {}, seed = 0) {
    this.given = Object.fromEntries(Object.entries(given).filter(([one, word]) => this.model.colours?.[one][word]));
    this.seed = this.model.colours ? seed : 0;
    for (const input of this.box.querySelectorAll("input")) input.checked = input.value === (this.given[input.name] ?? "");
    for (const said of this.box.querySelectorAll("legend span")) {
      said.textContent = spoken(this.given[said.dataset.feature] ?? "unknown");
    }
  }

  /** The generator's input, and a function from its output to the record's account of it. */
  request(seed = this.seed) {
    const { given, unknown, model } = this;
    const words = { ...given };
    for (const one of seed ? unknown : []) words[one] = model.guesses[one][(seed - 1) % model.guesses[one].length];
    const colours = FEATURES.flatMap((one) => (words[one] ? rgb(model.colours[one][words[one]]) : [-1, -1, -1]));
    const guessed = (guess) =>
      Object.fromEntries(unknown.map((one) => [one, words[one] ?? (guess ? hexCode(guess, FEATURES.indexOf(one)) : null)]));
    return { array: Float32Array.from(colours), making: (guess) => ({ seed, described: given, guessed: guessed(guess) }) };
  }
}

function rgb(code) {
  return [1, 3, 5].map((at) => parseInt(code.slice(at, at + 2), 16) / 255);
}

function hexCode(colours, index) {
  const digits = (value) => Math.round(value * 255).toString(16).padStart(2, "0");
  return "#" + Array.from(colours.subarray(3 * index, 3 * index + 3), digits).join("");
}

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function swatches(feature, words) {
  const said = element("span", {}, "unknown");
  said.dataset.feature = feature;
  const choices = [["", "white"], ...Object.entries(words)].map(([word, colour]) => {
    const name = spoken(word || "unknown");
    const input = element("input", { type: "radio", name: feature, value: word, checked: !word });
    input.setAttribute("aria-label", `${name} ${feature}`);
    const swatch = element("label", { className: "swatch", title: name }, word ? "" : "?", input);
    swatch.style.background = colour;
    return swatch;
  });
  return element("fieldset", {}, element("legend", {}, element("b", {}, feature), said), element("div", {}, ...choices));
}
