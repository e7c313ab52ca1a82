import { showProblem } from "./dom.js";

const PAUSE_MS = 150;

/**
 * Call `show` with what `judge` makes of the box's text, or with null if there is no answer.
 * One request is open at a time, and an answer about an older text is never shown.
 */
export function followTyping(box, judge, show) {
  let timer;
  let busy = false;

  async function update() {
    if (busy) return;
    busy = true;
    const text = box.value;
    let answer = null;
    let problem = "";
    try {
      if (text.trim()) answer = await judge(text);
    } catch (error) {
      problem = error.message;
    }
    busy = false;
    if (text !== box.value) return update();
    showProblem(problem);
    show(answer);
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(update, PAUSE_MS);
  });
  show(null);
  return update;
}
