// Turns the pointer and the keys into movements of the camera.

import { byId } from "./page.js";

// Right, up and forward, by the key's place on the keyboard.
const KEYS = {
  KeyW: [0, 0, 1], KeyS: [0, 0, -1], KeyA: [-1, 0, 0], KeyD: [1, 0, 0], KeyE: [0, 1, 0], KeyQ: [0, -1, 0],
  ArrowUp: [0, 0, 1], ArrowDown: [0, 0, -1], ArrowLeft: [-1, 0, 0], ArrowRight: [1, 0, 0],
};
// Orbit distances a second, and how much faster with Shift.
const SPEED = 0.45;
const HASTE = 4;
// A press that moves less than this many pixels is a click.
const SLOP = 3;

export const isTyping = (event) => event.target.matches("select, input[type=number]") || event.ctrlKey || event.metaKey || event.altKey;

// In shares of the frame's width and height.
export function placeOf(event) {
  const { left, top, width, height } = byId("frame").getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height];
}

export class Gestures {
  #keys = new Set();
  #isHasty = false;
  #drag = null;

  // `hooks` has `canMove()`, `moved()`, `click(x, y)` and `focus(x, y)`.
  constructor(camera, hooks) {
    Object.assign(this, { camera, hooks });
    const viewport = byId("viewport");
    viewport.oncontextmenu = (event) => event.preventDefault();
    viewport.onpointerdown = (event) => {
      viewport.setPointerCapture(event.pointerId);
      this.#drag = { last: event, hasBegun: false };
    };
    viewport.onpointermove = (event) => this.#drag && this.#dragTo(event);
    viewport.onpointerup = viewport.onpointercancel = (event) => {
      if (this.#drag && !this.#drag.hasBegun && event.button === 0) hooks.click(...placeOf(event));
      this.#drag = null;
      viewport.classList.remove("held");
    };
    viewport.ondblclick = (event) => hooks.focus(...placeOf(event));
    viewport.addEventListener("wheel", (event) => this.#scroll(event), { passive: false });
    addEventListener("keydown", (event) => this.#press(event));
    addEventListener("keyup", (event) => {
      this.#keys.delete(event.code);
      this.#isHasty = event.shiftKey;
    });
    addEventListener("blur", () => this.#keys.clear());
  }

  get isHeld() {
    return Boolean(this.#drag?.hasBegun) || this.#keys.size > 0;
  }

  // Flies on for a time, and tells whether any key is down.
  advance(seconds) {
    const way = seconds * SPEED * (this.#isHasty ? HASTE : 1);
    for (const code of this.#keys) this.camera.fly(...KEYS[code].map((part) => part * way));
    return this.#keys.size > 0;
  }

  #dragTo(event) {
    const { last, hasBegun } = this.#drag;
    if (!hasBegun && Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) < SLOP) return;
    this.#drag = { last: event, hasBegun: true };
    if (!this.hooks.canMove()) return;
    byId("viewport").classList.add("held");
    const [from, to] = [placeOf(last), placeOf(event)];
    const gesture = event.shiftKey || event.buttons & 4 ? "pan" : event.buttons & 2 ? "look" : "orbit";
    this.camera[gesture](to[0] - from[0], to[1] - from[1]);
    this.hooks.moved();
  }

  #scroll(event) {
    event.preventDefault();
    if (!this.hooks.canMove()) return;
    // A pinch on a touchpad comes with Ctrl, in much smaller steps.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 6 : 1);
    this.camera.approach(Math.exp(-Math.max(-300, Math.min(300, pixels)) / 700), ...placeOf(event));
    this.hooks.moved();
  }

  #press(event) {
    this.#isHasty = event.shiftKey;
    const isSliding = event.code.startsWith("Arrow") && event.target.matches("input");
    if (!(event.code in KEYS) || isTyping(event) || isSliding || !this.hooks.canMove()) return;
    event.preventDefault();
    if (!this.#keys.has(event.code)) {
      this.#keys.add(event.code);
      this.hooks.moved();
    }
  }
}
