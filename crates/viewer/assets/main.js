// Follows the server's state, and sends it the user's orders.

import { Camera } from "./camera.js";
import { Flight } from "./flight.js";
import { Gestures, isTyping } from "./gestures.js";
import { brief, byId, count, element, post, showMessages, sleep, toast } from "./page.js";
import { Panel } from "./panel.js";
import { Picture } from "./picture.js";

// While rows pour in, the page rests this many milliseconds between looks, and leaves the cores to the render.
const BREATH = 60;
// The figures of drafts stay this many milliseconds, so that they can be read.
const READING = 250;
const PHASES = { reading: "Reading", rendering: "Rendering", done: "Done", moving: "Draft", held: "Stopped", closed: "Disconnected" };

const picture = new Picture();
let state = { version: 0, scene: null };

function showStatus(phase, facts = "", progress = 0) {
  document.body.dataset.phase = phase;
  byId("phase").textContent = PHASES[phase];
  byId("facts").textContent = facts;
  byId("progress").style.transform = `scaleX(${progress})`;
}

// The camera, the panel and the orders of `tomales view`.
class Steering {
  camera = new Camera();
  // The number of the last order that was sent; unknown while one is due.
  #number;
  #isSending = false;
  #isDue = false;
  #stages = 0;
  #factsTime = 0;

  constructor({ order, number, command, controls, explanations }) {
    Object.assign(this, { order, command, explanations });
    this.#number = number;
    this.camera.restore(order.camera);
    this.flight = new Flight({
      request: () => ({ camera: this.camera, levels: state.scene.settings.explain === "detail" }),
      advance: (seconds) => this.gestures.advance(seconds),
      isHeld: () => this.gestures.isHeld,
      show: (bitmap, facts) => this.#showDraft(bitmap, facts),
      wait: () => showStatus("moving", "preparing the scene"),
      rest: () => this.send(),
    });
    this.gestures = new Gestures(this.camera, {
      canMove: () => this.#canMove(),
      moved: () => this.#moved(),
      click: (x, y) => this.#pick(x, y),
      focus: (x, y) => this.#focus(x, y),
    });
    this.panel = new Panel(controls, order, this.flight, () => this.send());
    byId("home").onclick = () => this.#goHome();
    addEventListener("keydown", (event) => event.key === "Home" && !isTyping(event) && !event.target.matches("input") && this.#goHome());
    byId("force").onclick = () => this.send(true);
    byId("copy-camera").onclick = () => state.scene && copy("the camera", this.camera.toRib(state.scene.size));
    byId("copy-command").onclick = () => copy("the command", this.command);
    document.body.classList.add("steerable");
    if (state.phase === "moving") this.send();
  }

  // Whether the server's picture is of the camera and the settings as they stand.
  get isAnswered() {
    return !this.flight.isUnderWay && !this.#isSending && state.order >= this.#number;
  }

  // Orders go one at a time, and never while drafts are under way, so that the last one wins.
  async send(forced = false) {
    this.#isDue = true;
    if (this.#isSending || this.flight.isUnderWay) return;
    [this.#isSending, picture.isCurrent] = [true, false];
    showStatus("reading");
    try {
      while (this.#isDue && !this.flight.isUnderWay) {
        this.#isDue = false;
        const reply = await post("render", { ...this.order, camera: this.camera, forced });
        if (!reply.ok) return toast(await reply.text());
        ({ number: this.#number, command: this.command } = await reply.json());
      }
    } finally {
      this.#isSending = false;
      await show();
    }
  }

  update() {
    byId("home").disabled = this.camera.isHome;
    if (!state.scene) return;
    this.camera.own = state.scene.camera;
    this.panel.showSettings(state.scene.settings);
    this.#showLegend(this.explanations[state.scene.settings.explain]);
    if (state.stages > this.#stages && this.camera.distance === null) this.#look(0.5, 0.5);
    this.#stages = state.stages;
  }

  #showLegend(explanation) {
    byId("legend").hidden = !explanation;
    const marks = (explanation?.legend ?? []).map((mark) => element("span", {}, brief(mark)));
    const scale = [element("div", { className: "ramp" }), element("div", { className: "marks" }, ...marks)];
    byId("legend").replaceChildren(explanation?.title ?? "", ...(marks.length ? scale : []));
  }

  #showDraft(bitmap, { rate, size, visible, leftOut, elements }) {
    picture.showDraft(bitmap);
    if (document.body.dataset.phase === "moving" && performance.now() < this.#factsTime + READING) return;
    this.#factsTime = performance.now();
    const millions = elements > 1e6 ? `${(elements / 1e6).toFixed(1)} M` : `${Math.ceil(elements / 1e3)} k`;
    const facts = [rate && `${rate.toFixed(0)} fps`, size.join(" × "), count(visible, "object"), `${millions} triangles and splats`];
    showStatus("moving", [...facts, leftOut && `${leftOut.toLocaleString("en")} left out`].filter(Boolean).join(" · "));
  }

  #canMove() {
    if (this.camera.distance === null && state.scene) toast("Preparing the scene for drafts…");
    return this.camera.distance !== null && !picture.isOffline;
  }

  #moved() {
    [picture.isCurrent, byId("marker").hidden] = [false, true];
    this.flight.stir();
  }

  async #goHome() {
    if (this.camera.isHome || this.gestures.isHeld) return;
    this.camera.goHome();
    this.#moved();
    await this.#look(0.5, 0.5);
  }

  async #look(x, y) {
    const reply = await post("pick", { camera: this.camera, x, y });
    const seen = reply.ok ? await reply.json() : null;
    if (seen) {
      this.camera.distance ??= seen.distance || 1;
      document.body.dataset.ready = "";
    }
    return seen;
  }

  async #pick(x, y) {
    const object = (await this.#look(x, y))?.object;
    this.panel.showObject(object);
    byId("marker").hidden = !object || this.flight.isUnderWay;
    Object.assign(byId("marker").style, { left: `${100 * x}%`, top: `${100 * y}%` });
  }

  async #focus(x, y) {
    const depth = (await this.#look(x, y))?.depth;
    if (depth > 0) {
      this.camera.focus(x, y, depth);
      this.#moved();
    }
  }
}

let steering = null;

async function copy(what, text) {
  await navigator.clipboard.writeText(text).then(() => toast(`Copied ${what}`), () => prompt(`Copy ${what}:`, text));
}

async function show() {
  byId("title").textContent = state.title;
  document.title = `${state.title} · Tomales`;
  if (state.scene) picture.setScene(state.scene);
  steering?.update();
  showMessages(state, steering !== null);
  if (steering && !steering.isAnswered) return;
  // After an error the server still has the rows of an earlier camera, which must not cover a draft.
  picture.isCurrent ||= state.phase === "rendering" || state.phase === "done";
  const { phase, progress, seconds, version } = state;
  await picture.fetchRows(state.rows);
  if (version !== state.version || (steering && !steering.isAnswered)) return;
  const time = seconds < 1 ? `${Math.round(1000 * seconds)} ms` : `${seconds.toFixed(1)} s`;
  showStatus(phase, { rendering: `${Math.floor(100 * progress)}%`, done: time }[phase], phase === "rendering" ? progress : 0);
}

async function follow() {
  for (;;) {
    const hadRows = state.phase === "rendering" && state.rows > 0;
    try {
      const reply = await fetch(`state?since=${state.version}`);
      if (!reply.ok) break;
      state = await reply.json();
      if (state.stages !== null) steering ??= new Steering(await (await fetch("order")).json());
      await show();
    } catch (error) {
      if (error instanceof TypeError && /fetch|network|load failed/i.test(error.message)) break;
      throw error;
    }
    if (hadRows && state.phase === "rendering") await sleep(BREATH);
  }
  picture.goOffline();
  byId("controls").parentElement.inert = true;
  if (!state.over) showStatus("closed", "Tomales has stopped");
}

byId("dismiss").onclick = () => (byId("messages").hidden = true);
byId("tally").onclick = () => (byId("messages").hidden = !byId("messages").hidden);
addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = event.target === menu.firstElementChild;
});
follow();
