// The picture: a draft below, and finished rows over it. Also channels, pixel values and saving.

import { isTyping, placeOf } from "./gestures.js";
import { brief, byId, element, segments, toast } from "./page.js";

// Pixels of the page around a picture that is fitted to it.
const MARGIN = 20;

export class Picture {
  #scene = null;
  #layout = "";
  #display = 0;
  // An index, or null for colour.
  #channel = null;
  // The version of the rows that are shown.
  #version = 0;
  #isFitted = true;
  #hasRows = false;
  #pointer = null;
  #isProbing = false;
  #showChannel = () => {};
  #draft = byId("draft").getContext("bitmaprenderer");
  #final = byId("final").getContext("2d");
  // Counts what makes rows that are still on their way unwanted.
  #epoch = 0;
  // Whether the finished rows are those of the camera as it stands.
  isCurrent = true;
  isOffline = false;

  constructor() {
    new ResizeObserver(() => this.#fit()).observe(byId("viewport"));
    byId("zoom").onclick = () => this.#toggleZoom();
    addEventListener("keydown", (event) => event.key === "1" && !isTyping(event) && this.#toggleZoom());
    byId("display").onchange = (event) => this.#choose(Number(event.target.value), null);
    byId("viewport").addEventListener("pointermove", (event) => this.#probe(event.buttons ? null : placeOf(event)));
    byId("viewport").addEventListener("pointerleave", () => this.#probe(null));
    for (const button of byId("save").querySelectorAll("button")) button.onclick = () => this.#save(button.value);
  }

  get #shown() {
    return this.#scene.displays.find((display) => display.index === this.#display);
  }

  setScene(scene) {
    const layout = JSON.stringify([scene.size, scene.displays]);
    this.#scene = scene;
    byId("size").textContent = scene.size.join(" × ") + (scene.frame === null ? "" : ` · frame ${scene.frame}`);
    if (layout === this.#layout) return;
    this.#layout = layout;
    [this.#final.canvas.width, this.#final.canvas.height] = scene.size;
    this.#draft.transferFromImageBitmap(null);
    this.#fit();
    const option = ({ index, name }) => element("option", { value: index }, name || "Framebuffer");
    byId("display").replaceChildren(...scene.displays.map(option));
    byId("display").hidden = scene.displays.length < 2;
    this.#choose(scene.displays[0]?.index ?? 0, null);
  }

  #choose(display, channel) {
    [this.#display, this.#channel, this.#version] = [display, channel, 0];
    this.#epoch++;
    const names = this.#shown?.channels ?? [];
    const choices = names.map((name, index) => [index, name]);
    if (names.length >= 3) choices.unshift([null, "Colour"]);
    const { buttons, show } = segments(choices, (channel) => this.#choose(display, channel));
    byId("channels").replaceChildren(...buttons);
    show(channel ?? choices[0]?.[0]);
    this.fetchRows(Infinity);
  }

  #toggleZoom() {
    this.#isFitted = !this.#isFitted;
    byId("zoom").ariaPressed = !this.#isFitted;
    this.#fit();
  }

  #fit() {
    if (!this.#scene) return;
    const [[width, height], room] = [this.#scene.size, byId("viewport").getBoundingClientRect()];
    const fitted = Math.min((room.width - 2 * MARGIN) / width, (room.height - 2 * MARGIN) / height, 2);
    // A picture that is enlarged only a little is blurred for nothing.
    const scale = !this.#isFitted ? 1 / devicePixelRatio : fitted > 1 && fitted < 1.25 ? 1 : fitted;
    Object.assign(byId("frame").style, { width: `${width * scale}px`, height: `${height * scale}px` });
  }

  showDraft(bitmap) {
    const { width, height } = bitmap;
    if (this.#draft.canvas.width !== width) Object.assign(this.#draft.canvas, { width, height });
    this.#draft.transferFromImageBitmap(bitmap);
    if (this.#hasRows) this.#final.clearRect(0, 0, ...this.#scene.size);
    [this.#hasRows, this.#final.canvas.hidden] = [false, true];
    this.#epoch++;
  }

  // Paints the rows that have come since the last call, if the server's `version` is newer.
  async fetchRows(version) {
    if (version <= this.#version || !this.isCurrent || this.isOffline) return;
    const epoch = this.#epoch;
    const reply = await fetch(`rows?display=${this.#display}&channel=${this.#channel}&since=${this.#version}`);
    if (reply.status !== 200) return;
    const place = JSON.parse(reply.headers.get("Tomales-Rows"));
    const bitmap = await createImageBitmap(await reply.blob());
    if (epoch === this.#epoch && place.version > this.#version) {
      this.#final.drawImage(bitmap, place.left, place.top);
      [this.#version, this.#hasRows, this.#final.canvas.hidden] = [place.version, true, false];
      this.#probe(this.#pointer);
    }
    bitmap.close();
  }

  async #probe(pointer) {
    this.#pointer = pointer;
    if (!pointer || !this.#hasRows || this.isOffline) return byId("pixel").replaceChildren();
    if (this.#isProbing) return;
    this.#isProbing = true;
    const [x, y] = pointer.map((share, axis) => Math.floor(share * this.#scene.size[axis]));
    const values = await fetch(`pixel?display=${this.#display}&x=${x}&y=${y}`).then((reply) => reply.json(), () => null);
    this.#isProbing = false;
    const figure = (text) => (Number.isFinite(+text) ? (Math.abs(text) < 1e4 ? (+text).toFixed(3) : brief(+text)) : text);
    const part = (text, index) => element("span", {}, `${this.#shown.channels[index]} `, element("b", {}, figure(text)));
    byId("pixel").replaceChildren(...(values ? [element("span", {}, `${x}, ${y}`), ...values.map(part)] : []));
    if (this.#pointer !== pointer) this.#probe(this.#pointer);
  }

  // Once the renderer has gone, only what is on the screen can be saved.
  async #save(extension) {
    if (!this.#hasRows) return toast("There is no picture to save yet");
    const reply = this.isOffline ? null : await fetch(`image.${extension}?display=${this.#display}`);
    if (reply && !reply.ok) return toast(await reply.text());
    const file = reply ? await reply.blob() : await new Promise((done) => this.#final.canvas.toBlob(done));
    const stem = (this.#shown.name || byId("title").textContent).replace(/\.[^.]*$/, "");
    const link = element("a", { href: URL.createObjectURL(file), download: `${stem}.${extension}` });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  goOffline() {
    this.isOffline = true;
    const needServer = "#channels button, #display, #save button:not([value=png])";
    for (const control of document.querySelectorAll(needServer)) control.disabled = true;
  }
}
