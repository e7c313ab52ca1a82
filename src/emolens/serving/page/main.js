import { serverInfo } from "./api.js";
import { byId, showProblem } from "./dom.js";
import { refreshFile } from "./file.js";
import { refreshPlain } from "./plain.js";
import { refreshText } from "./text.js";

function showView() {
  const links = [...document.querySelectorAll("nav a")];
  const chosen = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    link.ariaCurrent = link === chosen ? "page" : null;
    document.querySelector(`[data-view="${link.hash.slice(1)}"]`).hidden = link !== chosen;
  }
  document.title = `${chosen.textContent} · emolens`;
}

async function connect() {
  try {
    await serverInfo();
  } catch (error) {
    return showProblem(error.message);
  }
  if (!byId("key-form").hidden) {
    byId("key-form").hidden = true;
    document.querySelector("section:not([hidden]) :is(textarea, input)").focus();
  }
  // Whatever was entered before the key, or restored by the browser, is judged now.
  refreshText();
  refreshPlain();
  if (byId("choose").hidden) refreshFile();
}

window.addEventListener("hashchange", showView);
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  connect();
});
showView();
connect();
