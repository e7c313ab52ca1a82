import { postJson } from "./api.js";
import { announce, byId } from "./dom.js";
import { drawFace, everyday } from "./faces.js";
import { followTyping } from "./typing.js";

// Scores are calibrated, so below this the label is more likely wrong than right.
const SURE = 0.5;

/** A face and one short sentence. */
export function inPlainWords(prediction) {
  if (!prediction || prediction.status === "empty") return ["waiting", "I am waiting for a message."];
  if (prediction.status === "unsupported_language") return ["unsure", "I cannot read this language."];
  if (prediction.label === null || prediction.confidence < SURE) return ["unsure", "I am not sure."];
  const { face, word } = everyday(prediction.label);
  return [face, word ? `This message sounds ${word}.` : `This message sounds like “${prediction.label}”.`];
}

export const refreshPlain = followTyping(
  byId("plain-message"),
  (text) => postJson("v1/predict", { text }),
  (prediction) => {
    const [face, sentence] = inPlainWords(prediction);
    drawFace(byId("large-face"), face);
    announce(byId("plain-sentence"), sentence);
  },
);
