// Drafts while the camera moves. One is asked for at each beat, and shown a steady time later: as long
// as the slowest have lately taken. So neither a tunnel's delay nor a slow frame upsets the beat.

import { post, sleep } from "./page.js";

// The camera rests once it has been still this long, in milliseconds.
const REST = 180;
// No more drafts than this are on their way at once.
const AHEAD = 2;
// What is left of a long delay after each quicker draft.
const FORGETTING = 0.995;

const until = (time) => time > performance.now() && sleep(time - performance.now());

export class Flight {
  rate = 30;
  isUnderWay = false;
  #hasMoved = false;
  // From the beat of a draft to its showing.
  #delay = 0;
  // When the last few were shown.
  #times = [];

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
    let [beat, last, lastMove] = Array(3).fill(performance.now());
    let [coming, shown] = [[], null];
    try {
      while (this.#hasMoved || this.hooks.isHeld() || performance.now() - lastMove < REST) {
        if (coming.length === AHEAD) await coming.shift();
        const now = performance.now();
        beat = Math.max(beat, now - 1000 / this.rate / 2);
        if (this.hooks.advance(Math.min(now - last, 100) / 1000) || this.#hasMoved) {
          [this.#hasMoved, lastMove] = [false, now];
          coming.push(this.#fetch(beat));
          shown = this.#show(coming.at(-1), beat, shown);
        } else {
          this.#times = [];
        }
        last = now;
        await until((beat += 1000 / this.rate));
      }
      await shown;
    } finally {
      this.isUnderWay = false;
    }
    if (this.#hasMoved) this.#run();
    else this.hooks.rest();
  }

  async #fetch(beat) {
    const reply = await post("draft", { ...this.hooks.request(), rate: this.rate });
    if (!reply.ok) return null;
    const bitmap = await createImageBitmap(await reply.blob());
    this.#delay = Math.max(FORGETTING * this.#delay, performance.now() - beat);
    this.#delay = Math.min(this.#delay, (AHEAD * 1000) / this.rate);
    return { bitmap, facts: JSON.parse(reply.headers.get("Tomales-Draft")) };
  }

  async #show(coming, beat, earlier) {
    const [draft] = await Promise.all([coming, earlier, until(beat + this.#delay)]);
    if (!draft) return this.hooks.wait();
    this.#times = [...this.#times.slice(-15), performance.now()];
    const rate = (1000 * (this.#times.length - 1)) / (this.#times.at(-1) - this.#times[0]);
    this.hooks.show(draft.bitmap, { ...draft.facts, rate });
  }
}
