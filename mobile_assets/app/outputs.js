// A result as files to save or share, and as a sheet to print.

import { element, spoken } from "./description.js";
import { newCanvas, show, toPng } from "./engine.js";

async function sha256(blob) {
  const digest = await crypto.subtle.digest("SHA-256", await blob.arrayBuffer());
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** The sketch is the one that the generator saw, so `tfs2f verify` can make the photo again. */
export async function toFiles(result, model) {
  const canvas = newCanvas(...model.frame);
  const context = canvas.getContext("2d", { alpha: false });
  context.imageSmoothingQuality = "high";
  context.drawImage(show(newCanvas(), result.photo, 3), 0, 0, ...model.frame);
  const plain = await toPng(canvas);
  const mark = Uint8Array.from(atob(model.mark), (character) => character.charCodeAt(0));
  const photo = new Blob([plain.slice(0, model.mark_offset), mark, plain.slice(model.mark_offset)]);
  const sketch = await toPng(show(newCanvas(), result.sketch, 1));

  const [photoHash, sketchHash] = await Promise.all([photo, sketch].map(sha256));
  const record = {
    ...model.record,
    libraries: { browser: "LiteRT.js" },
    sketch: { sha256: sketchHash, page: 1, aligned: true },
    photo: { sha256: photoHash },
    alignment: null,
    ...result.making,
  };
  const stem = `generated-face-${photoHash.slice(0, 8)}`;
  return {
    photo: new File([photo], `${stem}.png`, { type: "image/png" }),
    record: new File([JSON.stringify(record, null, 2)], `${stem}.json`, { type: "application/json" }),
    sketch: new File([sketch], `${stem}-sketch.png`, { type: "image/png" }),
  };
}

/** Browsers share no JSON files, so the record goes as text. */
export function toShare({ photo, record, sketch }) {
  return { files: [photo, new File([record], `${record.name}.txt`, { type: "text/plain" }), sketch] };
}

export function summary({ described, guessed }) {
  const said = Object.entries(described).map(([feature, word]) => `${spoken(word)} ${feature}`);
  const unknown = Object.keys(guessed);
  return [said.length && `Described: ${said.join(", ")}.`, unknown.length && `Guessed: the colour of ${unknown.join(", ")}.`]
    .filter(Boolean)
    .join(" ");
}

export function fillSheet(sheet, result, model) {
  const [sketch, photo] = sheet.querySelectorAll("canvas");
  const facts = [];
  if (result) {
    show(sketch, result.sketch, 1);
    show(photo, result.photo, 3);
    const { described, guessed, seed } = result.making;
    for (const [feature, word] of Object.entries(described)) facts.push([feature, `${spoken(word)}, as described`]);
    for (const feature of Object.keys(guessed)) facts.push([feature, "unknown; the colour shown is a guess"]);
    const { name, sha256: checksum } = model.record.model;
    facts.push(["model", `tfs2f ${model.record.tfs2f}, ${name} (${checksum.slice(0, 12)}), seed ${seed}`]);
    facts.push(["printed", new Date().toLocaleString()]);
  } else sketch.width = photo.width = 1;
  sheet.querySelector("p").textContent = model.record.notice;
  sheet.querySelector("dl").replaceChildren(...facts.flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]));
}
