// The panel: a row for each setting, and for each parameter of the picked object's shaders.

import { brief, byId, count, element, faint, segments } from "./page.js";

const WORDS = {
  "": "Off", bvh: "BVH", kd: "k-d", raytrace: "Rays", size: "Micropolygon size", depth: "Depth complexity",
  culled: "Culled objects", detail: "Level of detail", cost: "Cost a pixel",
};
const titled = (word) => WORDS[word] ?? word[0].toUpperCase() + word.slice(1);

// Each input is `{ parts, show(value) }`, and calls `set` with a new value.

function rangeOf(label, properties) {
  const range = element("input", { type: "range", ariaLabel: label, ...properties });
  const slide = (value) => {
    range.value = value;
    range.style.setProperty("--share", `${(100 * (range.value - range.min)) / (range.max - range.min)}%`);
  };
  return [range, slide];
}

function stopsInput(label, stops, set) {
  const [range, slide] = rangeOf(label, { min: 0, max: stops.length - 1, oninput: () => set(stops[range.value]) });
  const output = element("output");
  const show = (value) => {
    const gaps = stops.map((stop) => Math.abs(stop - (value ?? 0)));
    slide(gaps.indexOf(Math.min(...gaps)));
    output.replaceChildren(value === null ? faint("auto") : brief(value, 4));
    range.ariaValueText = output.textContent;
  };
  return { parts: [range, output], show };
}

function wordsInput(label, words, set) {
  if (words.join("").length > 20) {
    const options = words.map((word) => element("option", { value: word }, titled(word)));
    const select = element("select", { className: "wide", ariaLabel: label }, ...options);
    select.append(element("option", { value: null, hidden: true }, "As in the scene"));
    select.onchange = () => set(select.value);
    return { parts: [select], show: (value) => (select.value = String(value)) };
  }
  const { buttons, show } = segments(words.map((word) => [word, titled(word)]), set);
  return { parts: [element("div", { className: "segments wide", role: "group", ariaLabel: label }, ...buttons)], show };
}

function switchInput(label, set) {
  const box = element("input", { type: "checkbox", ariaLabel: label, onchange: () => set(box.checked) });
  return { parts: [box], show: (value) => (box.checked = value) };
}

// Shaders do not say what a parameter may be, so the slider spans a few times its value, and any number can be typed.
function numberInput(label, [start], set) {
  const reach = Math.abs(start) <= 1 && (start === 0 || Math.abs(start) >= 0.05) ? 1 : Number(brief(4 * Math.abs(start), 1));
  const oninput = () => set([Number(range.value)]);
  const [range, slide] = rangeOf(label, { min: start < 0 ? -reach : 0, max: reach, step: reach / 200, oninput });
  const field = element("input", { type: "number", step: "any", ariaLabel: `${label}, as a number` });
  field.onchange = () => Math.abs(field.valueAsNumber) < 1e30 && set([field.valueAsNumber]);
  const show = ([value]) => {
    slide(value);
    field.value = brief(value, 4);
  };
  return { parts: [range, field], show };
}

// A colour brighter than white keeps its brightness.
function colorInput(label, start, set) {
  const scale = Math.max(1, ...start);
  const well = element("input", { type: "color", className: "wide", ariaLabel: label });
  well.oninput = () => set(well.value.match(/\w\w/g).map((digits) => (scale * parseInt(digits, 16)) / 255));
  const byte = (part) => Math.round(255 * Math.max(0, Math.min(1, part / scale))).toString(16).padStart(2, "0");
  return { parts: [well], show: (color) => (well.value = `#${color.map(byte).join("")}`) };
}

// A row whose name, once it has been changed, is the button that undoes that.
function row(label, { parts, show }, undo) {
  const name = element("button", { className: "name bare", onclick: undo, disabled: true }, label);
  const node = element("div", { className: "row" }, name, ...parts);
  const update = (value, isChanged) => {
    show(value);
    node.classList.toggle("changed", isChanged);
    Object.assign(name, { disabled: !isChanged, title: isChanged ? `Reset ${label}` : label });
  };
  return { node, update };
}

export class Panel {
  #rows = new Map();
  #inEffect = {};
  // What each changed parameter was in the scene, by label and name.
  #originals = new Map();

  // The panel changes `order` in place, and then calls `changed`.
  constructor(controls, order, flight, changed) {
    Object.assign(this, { order, changed });
    for (const [group, members] of Map.groupBy(controls, (control) => control.group)) {
      const rows = members.map((control) => this.#control(control));
      byId("controls").append(element("section", {}, element("h2", {}, group), ...rows));
    }
    const rate = row("Frame rate", stopsInput("Frame rate", [10, 15, 20, 24, 30, 45, 60], (value) => {
      flight.rate = value;
      rate.update(value, false);
    }));
    const follow = row("Follow files", switchInput("Follow files", (isOn) => {
      order.paused = !isOn;
      changed();
    }));
    rate.update(flight.rate, false);
    follow.update(!order.paused, false);
    byId("camera-controls").append(rate.node);
    byId("controls").firstChild.append(follow.node);
    this.showObject(null);
  }

  #control({ name, label, words, stops }) {
    const set = (value) => {
      if (value === undefined) delete this.order.choices[name];
      else this.order.choices[name] = value;
      this.showSettings(this.#inEffect);
      this.changed();
    };
    if (name === "explain") words = ["", ...words];
    const input = words ? wordsInput(label, words, set) : stops ? stopsInput(label, stops, set) : switchInput(label, set);
    this.#rows.set(name, row(label, input, () => set(undefined)));
    return this.#rows.get(name).node;
  }

  showSettings(inEffect) {
    this.#inEffect = inEffect;
    for (const [name, { update }] of this.#rows) {
      update(this.order.choices[name] ?? inEffect[name] ?? null, name in this.order.choices);
    }
  }

  showObject(object) {
    const title = object ? (object.name ?? "Unnamed object") : "Object";
    const body = object ? object.shaders.flatMap((shader) => this.#shader(shader)) : [faint("Click an object to change its shaders.")];
    byId("object").replaceChildren(element("h2", {}, title), ...body);
    if (object) byId("object").scrollIntoView({ block: "nearest" });
  }

  #shader({ kind, name, label, objects, parameters }) {
    const note = element("small", {}, kind + (objects > 1 ? ` · ${count(objects, "object")}` : ""));
    return [element("h3", {}, name, note), ...parameters.map((parameter) => this.#parameter(label, parameter))];
  }

  #parameter(label, { name, numbers, text }) {
    if (!numbers || label === null) {
      const value = element("span", { className: "wide faint", title: text }, numbers?.map((part) => brief(part)).join(" ") ?? text);
      return row(name, { parts: [value] }).node;
    }
    const [tweaks, key] = [this.order.tweaks, `${label} ${name}`];
    const isChanged = () => Object.hasOwn(tweaks[label] ?? {}, name);
    if (!isChanged() || !this.#originals.has(key)) this.#originals.set(key, numbers);
    const show = () => update(isChanged() ? tweaks[label][name] : this.#originals.get(key), isChanged());
    const set = (value) => {
      tweaks[label] = { ...tweaks[label], [name]: value };
      if (!value) delete tweaks[label][name];
      show();
      this.changed();
    };
    const input = (numbers.length === 3 ? colorInput : numberInput)(name, this.#originals.get(key), set);
    const { node, update } = row(name, input, () => set(undefined));
    show();
    return node;
  }
}
