// Connects the controls to the pad, the camera and the engine.

import { Camera } from "./camera.js";
import { Description } from "./description.js";
import { Engine, newCanvas, show, toPng } from "./engine.js";
import { goOffline } from "./offline.js";
import { fillSheet, summary, toFiles, toShare } from "./outputs.js";
import { Pad } from "./pad.js";
import { forget, keep, recall } from "./storage.js";
import { Variants } from "./variants.js";

const ADVICE = {
  empty: "Draw a face on the guide, or photograph a sketch.",
  drawing: "No face found yet. Draw the outline, both eyes, the nose and the mouth.",
  picture: "No face found. Show one whole face, from the front, closer and in even light.",
};
const DRAWING = { name: "Your drawing", png: null, isFramed: false };

const $ = (id) => document.getElementById(id);
const report = (text) => ($("problem").textContent = text);

document.querySelector("main").inert = true;
const isOffline = await goOffline();
const model = await (await fetch("model.json")).json();
const engine = new Engine(model);
const description = new Description(model, $("swatches"), changed);
const pad = new Pad($("pad"), $("pen-tip"), changed);
const variants = new Variants($("variants-box"), $("variants"), engine, description, changed);
const camera = new Camera($("video"), $("track"), translateFrame);

let source = DRAWING;
let replaced = null; // the work that the last picture took the place of, for Undo
let result = null;
let edits = 0; // counts changes, so that an answer to an older state is not shown as current
let isTranslating = false;

async function translate(pictures) {
  const request = description.request();
  const found = await engine.translate(pictures, request.array);
  return found && { ...found, making: request.making(found.guess) };
}

function present(found, advice) {
  result = found;
  if (found) show($("photo"), found.photo, 3);
  else $("photo").width = 1;
  $("photo").hidden = !found;
  $("advice").textContent = found ? "" : advice;
  $("summary").textContent = found ? summary(found.making) : "";
  $("capture").disabled = !found;
  $("save").disabled = $("print").disabled = !found || camera.isOn;
  variants.update(found && !camera.isOn ? found.sketch : null);
  $("photo").dispatchEvent(new Event("presented"));
}

/** Strokes made while the engine is busy are answered together, by one more pass. */
async function refresh() {
  edits++;
  variants.stop();
  $("undo").disabled = !pad.strokes.length && !replaced;
  if (isTranslating) return;
  isTranslating = true;
  try {
    for (let seen; seen !== edits && !camera.isOn; ) {
      seen = edits;
      const found = pad.isEmpty ? null : await translate(await pad.snapshot());
      const advice = pad.isEmpty ? ADVICE.empty : source.png && !source.isFramed ? ADVICE.picture : ADVICE.drawing;
      if (!camera.isOn) present(pad.isEmpty ? null : found, advice);
    }
  } catch (error) {
    present(null, "");
    report(`The photo could not be made: ${error.message}`);
  } finally {
    isTranslating = false;
  }
}

function changed() {
  report("");
  refresh();
  const work = { source, strokes: pad.strokes, given: description.given, seed: description.seed };
  keep(work).catch(() => report("This browser cannot keep the work, so save it before you leave."));
}

async function load(newSource, strokes = []) {
  const picture = newSource.png && (await createImageBitmap(newSource.png));
  source = newSource;
  pad.load(picture, source.isFramed, strokes);
  $("sketch-name").textContent = source.name;
  setGuide(!picture);
}

/** The pad shows the aligner's upright, even sketch, on which the eraser leaves no patch. */
async function adopt(name, canvas, isFramed) {
  const png = await toPng(canvas);
  replaced = pad.isEmpty ? null : { source, strokes: pad.strokes };
  setCamera(false);
  await load({ name, png, isFramed });
  changed();
}

async function open(file, name = file.name) {
  let picture;
  try {
    picture = await createImageBitmap(file);
  } catch {
    return report(`Cannot read ${name}. Choose a JPEG, PNG or WebP picture.`);
  }
  const scale = $("pad").height / Math.max(picture.width, picture.height);
  const small = newCanvas(Math.ceil(picture.width * scale), Math.ceil(picture.height * scale));
  small.getContext("2d").drawImage(picture, 0, 0, small.width, small.height);
  const found = await translate({ picture });
  await adopt(name, found ? show(newCanvas(), found.sketch, 1) : small, Boolean(found));
}

async function translateFrame(picture) {
  const found = await translate({ picture });
  if (camera.isOn) present(found, ADVICE.picture);
  return found;
}

async function setCamera(on) {
  if (on) await camera.start().catch(() => report("The camera is not available. Allow it in the browser, or use Take photo."));
  else camera.stop();
  $("live").setAttribute("aria-pressed", camera.isOn);
  $("tools").hidden = camera.isOn;
  $("camera-tools").hidden = !camera.isOn;
  $("sketch-name").textContent = camera.isOn ? "Hold up a sketch" : source.name;
}

function setGuide(on) {
  $("show-guide").setAttribute("aria-pressed", on);
  $("guide").toggleAttribute("hidden", !on);
}

function setTool(tool) {
  pad.tool = tool;
  for (const one of ["pen", "eraser"]) $(one).setAttribute("aria-pressed", one === tool);
}

async function undo() {
  if (pad.strokes.length) return pad.undo();
  if (!replaced) return;
  await load(replaced.source, replaced.strokes);
  replaced = null;
  changed();
}

async function offerFiles() {
  if (!isSecureContext) return report("Saving needs the app to be opened over https.");
  const files = await toFiles(result, model);
  for (const [kind, file] of Object.entries(files)) {
    Object.assign($(`save-${kind}`), { href: URL.createObjectURL(file), download: file.name });
  }
  const shared = toShare(files);
  $("share").hidden = !navigator.canShare?.(shared);
  $("share").onclick = () => navigator.share(shared).catch(() => {}); // closing the sheet rejects
  $("saving").showModal();
}

async function eraseAll() {
  if (!pad.isEmpty && !confirm("Erase the sketch, the photo and the description from this device?")) return;
  setCamera(false);
  replaced = null;
  description.set();
  await load(DRAWING);
  report("");
  refresh();
  for (const link of $("saving").querySelectorAll("a")) URL.revokeObjectURL(link.href);
  await forget();
}

for (const kind of ["take", "pick"]) {
  $(kind).onclick = () => $(`${kind}-input`).click();
  $(`${kind}-input`).onchange = ({ target }) => {
    if (target.files[0]) open(target.files[0]);
    target.value = "";
  };
}
$("sample").onclick = async () => open(await (await fetch("sample.png")).blob(), "Sample: a fictional face");
$("live").onclick = () => setCamera(!camera.isOn).then(refresh);
$("capture").onclick = () => adopt("From the camera", show(newCanvas(), result.sketch, 1), true);
$("pen").onclick = () => setTool("pen");
$("eraser").onclick = () => setTool("eraser");
$("undo").onclick = undo;
$("show-guide").onclick = () => setGuide($("guide").hasAttribute("hidden"));
$("enlarge").onclick = () => $("enlarge").setAttribute("aria-pressed", $("pair").classList.toggle("enlarged"));
$("pad").addEventListener("pointerdown", () => variants.stop());
$("save").onclick = offerFiles;
$("close-saving").onclick = () => $("saving").close();
$("print").onclick = () => print();
$("erase").onclick = eraseAll;
addEventListener("beforeprint", () => fillSheet($("sheet"), result, model));
addEventListener("afterprint", () => fillSheet($("sheet"), null, model));
addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && event.key === "z" && undo());

$("terms").textContent = `Model: ${model.record.model.name}. ${model.terms}`;
$("description").hidden = !model.colours;
const kept = await recall().catch(() => null);
if (kept) {
  description.set(kept.given, kept.seed);
  await load(kept.source, kept.strokes);
}
document.querySelector("main").inert = false;
refresh();
try {
  await engine.ready;
  $("readiness").textContent = isOffline ? "Ready, also offline" : "Ready, but not offline";
} catch (error) {
  $("readiness").textContent = "Not ready";
  report(`The model could not start in this browser: ${error.message}`);
}
