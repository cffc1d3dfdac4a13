// Drafts while the camera moves: one request at a time, at the chosen rate, each decoded while the next is drawn.

import { post, sleep } from "./page.js";

// The camera rests once it has been still this long, in milliseconds.
const REST = 180;

export class Flight {
  rate = 30;
  isUnderWay = false;
  #hasMoved = false;

  // `hooks` has `request()`, `advance(seconds)`, `isHeld()`, `show(bitmap, facts)`, `wait()` and `rest()`.
  constructor(hooks) {
    this.hooks = hooks;
  }

  // Says that the camera has moved, or is about to.
  stir() {
    this.#hasMoved = true;
    if (!this.isUnderWay) this.#run();
  }

  async #run() {
    this.isUnderWay = true;
    let [due, last, lastMove] = Array(3).fill(performance.now());
    let showing;
    const starts = [];
    try {
      while (this.#hasMoved || this.hooks.isHeld() || performance.now() - lastMove < REST) {
        const now = performance.now();
        const isFlying = this.hooks.advance(Math.min(now - last, 100) / 1000);
        last = now;
        if (isFlying || this.#hasMoved) {
          [this.#hasMoved, lastMove] = [false, now];
          starts.push(now);
          if (starts.length > 16) starts.shift();
          const reply = await post("draft", { ...this.hooks.request(), rate: this.rate });
          if (reply.ok) {
            const facts = JSON.parse(reply.headers.get("Tomales-Draft"));
            facts.rate = (1000 * (starts.length - 1)) / (now - starts[0]);
            const [file] = await Promise.all([reply.blob(), showing]);
            showing = createImageBitmap(file).then((bitmap) => this.hooks.show(bitmap, facts));
          } else {
            this.hooks.wait();
          }
        } else {
          starts.length = 0;
        }
        due = Math.max(due + 1000 / this.rate, performance.now() - 4);
        if (due > performance.now()) await sleep(due - performance.now());
      }
      await showing;
    } finally {
      this.isUnderWay = false;
    }
    if (this.#hasMoved) this.#run();
    else this.hooks.rest();
  }
}
