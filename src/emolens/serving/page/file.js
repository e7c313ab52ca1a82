import { call, jsonLines, serverInfo } from "./api.js";
import { announce, bar, byId, percent, showProblem } from "./dom.js";

const WITHOUT_LABEL = { empty: "empty", unsupported_language: "in another language", too_long: "too long" };
// The table reader's messages name the command line's options.
const FLAG = /--(header|sheet|separator|encoding|prefix)/;
const forThisPage = (message) =>
  FLAG.test(message) ? `${message} On this page, that is under Reading options.` : message;

const form = byId("file-form");
const say = (message) => announce(byId("file-status"), message);
const rows = (count) => `${count.toLocaleString("en")} ${count === 1 ? "row" : "rows"}`;
const ending = (name) => /\.[^.]*$/.exec(name)?.[0] ?? "";

let examples = [];
let current = new AbortController();

/** Run `step` on the chosen file, calling off whatever was under way. */
async function withFile(step) {
  current.abort();
  current = new AbortController();
  const { signal } = current;
  clearResult();
  const [file] = byId("upload").files;
  if (!file) return say("Choose a file to begin.");
  try {
    const limit = (await serverInfo()).limits.max_upload_bytes;
    if (file.size > limit) {
      throw new Error(`This file is over ${limit / 1e6} MB. Score it with: emolens predict --input FILE`);
    }
    await step(file, (route, extra) => {
      const given = [...new FormData(form)].filter(([, value]) => value);
      const query = { ...Object.fromEntries(given), suffix: ending(file.name).toLowerCase(), ...extra };
      return call(`v1/table/${route}?${new URLSearchParams(query)}`, { method: "POST", body: file, signal });
    });
  } catch (error) {
    if (signal.aborted) return;
    if (FLAG.test(error.message)) byId("reading").open = true;
    showProblem(forThisPage(error.message));
    say(`${file.name} was not scored.`);
  }
  byId("progress").hidden = true;
}

function clearResult() {
  showProblem("");
  URL.revokeObjectURL(byId("download").href);
  byId("download").hidden = byId("progress").hidden = true;
  byId("breakdown").replaceChildren();
}

async function listColumns(file, send) {
  say(`Reading ${file.name}…`);
  const table = await (await send("columns")).json();
  examples = table.examples;
  byId("column").replaceChildren(
    new Option("Choose a column", ""),
    ...table.columns.map((name, index) => new Option(name || `(column ${index + 1})`, index + 1)),
  );
  byId("column").value = table.text_position ?? "";
  byId("choose").hidden = false;
  showExample();
  say([`Read ${file.name}.`, ...table.notes.map(forThisPage), "Check the column, then score the table."].join(" "));
}

function showExample() {
  const example = examples[byId("column").value - 1];
  byId("example").textContent = example ? `For example: ${example}` : "";
}

async function score(file, send) {
  say(`Scoring ${file.name}…`);
  byId("progress").removeAttribute("value");
  byId("progress").hidden = false;
  const parts = [];
  for await (const line of jsonLines(await send("score", { position: byId("column").value }))) {
    if (line.error) throw new Error(line.error);
    if (line.done) return showResult(file, line.done, parts);
    if (line.part) parts.push(Uint8Array.from(atob(line.part), (byte) => byte.charCodeAt(0)));
    if (line.progress?.rows) {
      byId("progress").value = line.progress.fraction;
      say(`Scoring ${file.name}: ${rows(line.progress.rows)} so far.`);
    }
  }
  throw new Error("The connection ended before the table was done. Try again.");
}

function showResult(file, summary, parts) {
  const skipped = Object.entries(summary.statuses)
    .filter(([status]) => status !== "ok")
    .map(([status, count]) => `${rows(count)} ${WITHOUT_LABEL[status]}`);
  const unlabelled = skipped.length ? [`No label for ${skipped.join(", ")}.`] : [];
  say([`Scored ${rows(summary.rows)} of ${file.name}.`, ...unlabelled, ...summary.notes.map(forThisPage)].join(" "));
  byId("breakdown").replaceChildren(
    ...Object.entries(summary.labels)
      .sort((a, b) => b[1] - a[1])
      .map(([label, count]) => {
        const share = count / summary.statuses.ok;
        return bar(label, share, `${count.toLocaleString("en")} (${percent(share)})`);
      }),
  );
  const link = byId("download");
  link.href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  link.download = `${file.name.slice(0, -ending(file.name).length)}-scored${summary.suffix}`;
  link.hidden = false;
}

export function refreshFile() {
  byId("choose").hidden = true;
  return withFile(listColumns);
}

function takeNewFile() {
  for (const option of byId("reading").querySelectorAll("[name]")) option.value = "";
  refreshFile();
}

byId("upload").addEventListener("change", takeNewFile);
byId("reading").addEventListener("change", ({ target }) => target.name !== "prefix" && refreshFile());
byId("column").addEventListener("change", showExample);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!byId("choose").hidden) withFile(score);
});

// A file may be dropped anywhere: a browser would otherwise leave the page to open it.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").classList.add("over");
});
document.addEventListener("dragleave", () => byId("drop").classList.remove("over"));
document.addEventListener("drop", (event) => {
  byId("drop").classList.remove("over");
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  if (files.length > 1) return showProblem(`Drop one file at a time, not ${files.length}.`);
  location.hash = "file";
  byId("upload").files = files;
  takeNewFile();
});
