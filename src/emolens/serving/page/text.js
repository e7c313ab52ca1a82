import { postJson, serverInfo } from "./api.js";
import { announce, bar, byId, element, percent } from "./dom.js";
import { drawFace } from "./faces.js";
import { inPlainWords } from "./plain.js";
import { followTyping } from "./typing.js";

const SHOWN_LABELS = 7;
const LISTED_WORDS = 10;
// Marks are relative to the strongest word, but never to less than this: noise stays unmarked.
const SMALLEST_SCALE = 0.02;
const WEAKEST_MARK = 0.1;

let shown = null;

async function judge(text) {
  const { limits } = await serverInfo();
  if ([...text].length <= limits.max_explain_characters) return postJson("v1/explain", { text });
  const prediction = await postJson("v1/predict", { text });
  return { prediction, words: [], sentences: [], attention: [], tooLongToExplain: true };
}

function show(explanation) {
  shown = explanation;
  const prediction = explanation?.prediction;
  const ranked = Object.entries(prediction?.scores ?? {}).sort((a, b) => b[1] - a[1]);
  const holds = (label) => prediction.labels.includes(label);
  showVerdict(explanation);
  byId("scores").replaceChildren(
    ...ranked
      .filter(([label], place) => place < SHOWN_LABELS || holds(label))
      .map(([label, score]) => bar(label, score, percent(score), holds(label))),
  );
  byId("explained").replaceChildren(
    ...ranked.map(([label]) => new Option(label, label, false, label === prediction.label)),
  );
  byId("why").hidden = !explanation?.words.length;
  if (!byId("why").hidden) showWords();
  const sentences = explanation?.sentences ?? [];
  byId("sentences-card").hidden = sentences.length < 2;
  byId("sentences").replaceChildren(...sentences.map(sentenceItem));
  const heatmaps = explanation?.attention ?? [];
  byId("attention-card").hidden = !heatmaps.length;
  byId("attention").replaceChildren(...heatmaps.map(heatmapTable));
}

function showVerdict(explanation) {
  const prediction = explanation?.prediction;
  const [face, sentence] = inPlainWords(prediction);
  drawFace(byId("small-face"), face);
  if (!prediction?.labels.length) return announce(byId("verdict"), element("span", {}, sentence));
  const doubt = face === "unsure" ? ", so not sure" : "";
  const note = explanation.tooLongToExplain ? ". Too long to weigh word by word." : "";
  announce(
    byId("verdict"),
    element("strong", {}, prediction.label),
    element("span", {}, ` ${percent(prediction.confidence)} confidence${doubt}${note}`),
  );
}

function showWords() {
  const label = byId("explained").value;
  const words = shown.words.map((word) => ({ ...word, weight: word.weights[label] }));
  const scale = Math.max(SMALLEST_SCALE, ...words.map((word) => Math.abs(word.weight)));
  const marked = words.filter((word) => Math.abs(word.weight) >= WEAKEST_MARK * scale);
  const style = ({ weight }) => ({
    class: weight > 0 ? "for" : "against",
    "--strength": Math.abs(weight) / scale,
  });

  // Offsets count code points, and a JavaScript string's indices do not.
  const characters = [...shown.text];
  const runs = [];
  let position = 0;
  for (const word of marked) {
    runs.push(characters.slice(position, word.start).join(""), element("span", style(word), word.text));
    position = word.end;
  }
  byId("marked").replaceChildren(...runs, characters.slice(position).join(""));

  const items = marked
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
    .slice(0, LISTED_WORDS)
    .map((word) => {
      const points = `${word.weight > 0 ? "+" : "−"}${Math.abs(100 * word.weight).toFixed(1)}`;
      return element("li", style(word), element("bdi", {}, word.text), " ", element("b", {}, points));
    });
  byId("strongest").replaceChildren(
    ...(items.length ? items : [element("li", {}, "No single word changes this score much.")]),
  );
}

function sentenceItem({ text, label, confidence }) {
  const verdict = label === null ? "not judged" : `${label} ${percent(confidence)}`;
  return element("li", {}, element("strong", {}, verdict), " ", element("bdi", {}, text));
}

function heatmapTable({ tokens, weights }) {
  const highest = Math.max(...weights.map((row) => Math.max(...row))) || 1;
  const heading = (scope, text) => element("th", { scope }, text || "(marker)");
  const cell = (weight) =>
    element("td", { "--strength": Math.min(1, weight / highest) }, String(Math.round(100 * weight)));
  const row = (name, values) => element("tr", {}, heading("row", name), ...values.map(cell));
  return element(
    "table",
    {},
    element("caption", {}, "Attention that each row pays to each column, in %"),
    element("tr", {}, element("td"), ...tokens.map((token) => heading("col", token.text))),
    ...weights.map((values, index) => row(tokens[index].text, values)),
    row("Saliency", tokens.map((token) => token.saliency)),
  );
}

export const refreshText = followTyping(byId("message"), judge, show);

byId("explained").addEventListener("change", showWords);
for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => {
    byId("message").value = button.dataset.example;
    refreshText();
  });
}
