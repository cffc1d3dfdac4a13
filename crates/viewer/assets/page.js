// Making elements, and talking to the server. Text only ever enters the page as text nodes.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child != null));
  return made;
}

export const faint = (text) => element("span", { className: "faint" }, text);
export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const brief = (number, digits = 3) => String(Number(number.toPrecision(digits)));

export const post = (address, body) => fetch(address, { method: "POST", body: JSON.stringify(body) });

let toastTimer;

export function toast(text) {
  Object.assign(byId("toast"), { textContent: text, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 2200);
}

// Buttons of which one is pressed. `choices` are pairs of a value and its label.
export function segments(choices, choose) {
  const buttons = choices.map(([value, label]) => element("button", { onclick: () => choose(value) }, label));
  const show = (value) => buttons.forEach((button, index) => (button.ariaPressed = choices[index][0] === value));
  return { buttons, show };
}

let shownMessages = "";

export function showMessages({ messages, unlisted, phase, scene }, canForce) {
  const key = JSON.stringify([messages, phase === "held"]);
  if (key === shownMessages) return;
  shownMessages = key;
  const errors = messages.filter((message) => message.error).length;
  const tally = errors ? count(errors, "error") : count(messages.length + unlisted, "warning");
  const isHeld = phase === "held" && scene !== null;
  Object.assign(byId("tally"), { textContent: tally, hidden: !messages.length, className: errors ? "bare error" : "bare" });
  byId("verdict").replaceChildren(tally, isHeld ? faint(" · showing the last good picture") : "");
  byId("force").hidden = !(isHeld && canForce);
  byId("message-list").replaceChildren(...messages.map(describe));
  if (unlisted) byId("message-list").append(element("li", {}, faint(`and ${unlisted} more`)));
  byId("messages").hidden = !errors;
}

// Messages put names between backticks.
const prose = (text) => text.split(/`([^`]*)`/).map((part, index) => (index % 2 ? element("code", {}, part) : part));

function describe({ error, text, notes, place, count }) {
  const kind = element("span", { className: "kind" }, error ? "Error" : "Warning");
  const item = element("li", { className: error ? "error" : "" }, element("p", {}, kind, ...prose(text), count > 1 ? faint(` ×${count}`) : null));
  if (place) {
    const [before, fault, after] = place.quote;
    item.append(
      element("p", { className: "place" }, `${place.file}:${place.line}:${place.column}`),
      element("pre", {}, faint(place.line), before.trimStart(), element("mark", {}, fault), after),
    );
  }
  item.append(...notes.map((note) => element("p", { className: "note" }, ...prose(note))));
  return item;
}
