// Drawn here, so that they look the same on every device. Each differs in shape, not only colour.

const EYES = "M35 41v5M65 41v5";
const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const WORRIED_BROWS = "M26 35q9-1 15-7M74 35q-9-1-15-7";

const FACES = {
  happy: ["#ffd465", "M28 44q7-10 14 0M58 44q7-10 14 0M29 60h42q-3 19-21 19t-21-19"],
  kind: ["#ffd9a8", `${EYES}M33 64q17 15 34 0`],
  sad: ["#a9ccf5", `${EYES}${WORRIED_BROWS}M36 75q14-14 28 0M27 54q-8 11 0 11t0-11`],
  angry: ["#f7a08f", "M35 45v4M65 45v4M25 32l18 9M75 32l-18 9M33 74q17-12 34 0"],
  worried: ["#cfc0f7", `${ring(35, 46, 5)}${ring(65, 46, 5)}${WORRIED_BROWS}M32 72q4.5-7 9 0t9 0t9 0t9 0`],
  disgusted: ["#b9dd9c", "M27 36l13 7-13 6M73 36l-13 7 13 6M33 69q17-9 34 0M44 66v9a7 7 0 0 0 14 0v-9"],
  surprised: ["#9fe3df", `${EYES}M27 30q8-7 16-2M73 30q-8-7-16-2${ring(50, 70, 9)}`],
  neutral: ["#e4e1d8", `${EYES}M36 68h28`],
  unsure: ["#ecebf2", "M37 38a13 13 0 1 1 20 11q-7 4-7 12M50 74v1"],
  waiting: ["#ecebf2", "M33 50v1M50 50v1M67 50v1"],
  message: ["#ecebf2", "M30 38h40M30 51h40M30 64h24"],
};

// For each face, the labels that it stands for and the everyday word for each.
const WORDS = {
  happy: { joy: "happy", happy: "happy", happiness: "happy", amusement: "amused", fun: "playful", excitement: "excited", enthusiasm: "excited", pride: "proud" },
  kind: { love: "loving", admiration: "impressed", approval: "approving", caring: "caring", desire: "wishful", gratitude: "thankful", optimism: "hopeful", relief: "relieved", trust: "trusting" },
  sad: { sadness: "sad", sad: "sad", grief: "very sad", disappointment: "disappointed", remorse: "sorry", guilt: "sorry", shame: "ashamed", embarrassment: "embarrassed" },
  angry: { anger: "angry", angry: "angry", annoyance: "annoyed", disapproval: "disapproving", hate: "hateful" },
  worried: { fear: "worried", worry: "worried", nervousness: "nervous", confusion: "confused" },
  disgusted: { disgust: "disgusted" },
  surprised: { surprise: "surprised", realization: "surprised", curiosity: "curious" },
  neutral: { neutral: "neutral", boredom: "bored" },
};

/** The face and the everyday word for a label. A model's own labels may have neither. */
export function everyday(label) {
  const name = label.toLowerCase();
  const found = Object.entries(WORDS).find(([, words]) => Object.hasOwn(words, name));
  return found ? { face: found[0], word: found[1][name] } : { face: "message" };
}

/** The words beside a face say the same, so screen readers skip it. */
export function drawFace(holder, name) {
  const [colour, strokes] = FACES[name];
  const picture = shape("svg", { viewBox: "0 0 100 100", "aria-hidden": true, "data-face": name });
  picture.append(shape("circle", { cx: 50, cy: 50, r: 47, fill: colour }), shape("path", { d: strokes }));
  holder.replaceChildren(picture);
}

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}
