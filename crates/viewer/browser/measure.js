// Measures the viewer through its page. TOMALES names the program.
//
//   node measure.js fly SCENE [OPTION...]     flies for ten seconds at 960x540
//   node measure.js save SCENE SHADER         saves the shader ten times
//
// Both work on the files where they are. Saving rewrites the shader with its own text.

import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, phase, serve, visit } from "./harness.js";

const BUDGET = 1000 / 30;
const [mode, scene, ...rest] = process.argv.slice(2);
const rank = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.ceil(share * numbers.length) - 1].toFixed(1);

// Notes the time of each draft and of each band of rows that reaches a canvas.
function listen() {
  Object.assign(window, { shown: [], rows: [], facts: [] });
  const after = (owner, name, note) => {
    const original = owner[name];
    owner[name] = function (...values) {
      const result = original.apply(this, values);
      note(result);
      return result;
    };
  };
  after(ImageBitmapRenderingContext.prototype, "transferFromImageBitmap", () => shown.push(performance.now()));
  after(CanvasRenderingContext2D.prototype, "drawImage", () => rows.push(Date.now()));
  after(Headers.prototype, "get", (text) => text?.includes("leftOut") && facts.push(JSON.parse(text)));
}

// Forward, then sideways and down, then back, while the view turns from side to side.
async function fly(page) {
  await page.evaluate(() => (shown.length = 0));
  await page.mouse.move(500, 330);
  await page.mouse.down({ button: "right" });
  const start = Date.now();
  for (const [keys, end] of [[["KeyW"], 3000], [["KeyD"], 5000], [["KeyE", "KeyS"], 7000], [["KeyA", "KeyQ"], 9000], [["KeyS"], 10000]]) {
    for (const key of keys) await page.keyboard.down(key);
    while (Date.now() - start < end) {
      await page.mouse.move(500 + 300 * Math.sin((Date.now() - start) / 1200), 330);
      await sleep(100);
    }
    for (const key of keys) await page.keyboard.up(key);
  }
  const { shown, facts } = await page.evaluate(() => ({ shown, facts }));
  const gaps = shown.slice(1).map((time, index) => time - shown[index]);
  const percent = (list, test) => `${((100 * list.filter(test).length) / list.length).toFixed(1)}%`;
  const times = facts.map(({ milliseconds }) => milliseconds.reduce((sum, part) => sum + part));
  const median = (read) => rank(facts.map(read), 0.5);
  console.log(`${((1000 * gaps.length) / (shown.at(-1) - shown[0])).toFixed(1)} frames a second, over ${gaps.length}`);
  console.log(`between frames on the page: median ${rank(gaps, 0.5)} ms, 95th ${rank(gaps, 0.95)}, ${percent(gaps, (gap) => gap <= 1.25 * BUDGET)} within 1.25 budgets`);
  console.log(`drawing and encoding: median ${rank(times, 0.5)} ms, 95th ${rank(times, 0.95)}, worst ${rank(times, 1)}`);
  console.log(`overhead, rasterising, shading, encoding: ${[0, 1, 2, 3].map((part) => median((frame) => frame.milliseconds[part])).join(", ")} ms`);
  console.log(`${percent(facts, ({ size }) => size[0] === 960)} at full size; ${percent(facts, ({ leftOut }) => leftOut > 0)} leave objects out`);
  console.log(`medians: ${median((frame) => frame.objects)} objects, ${median((frame) => frame.visible)} visible, ${median((frame) => frame.elements)} elements`);
}

async function save(page, shader) {
  const delays = [];
  for (let turn = 0; turn < 10; turn++) {
    await sleep(700 + 7 * turn);
    await page.evaluate(() => (rows.length = 0));
    const start = Date.now();
    writeFileSync(shader, readFileSync(shader));
    await sleep(400);
    await page.waitForFunction(() => rows.length > 0);
    delays.push((await page.evaluate(() => rows[0])) - start);
    await phase(page, "done");
  }
  console.log(`from saving to the first rows on the page: median ${rank(delays, 0.5)} ms, worst ${rank(delays, 1)}`);
}

const options = mode === "fly" ? ["--size", "960x540", ...rest] : [];
const [server, browser] = await Promise.all([serve(path.dirname(scene), "view", path.basename(scene), ...options), launchBrowser()]);
try {
  const page = await browser.newPage({ viewport: { width: 1320, height: 680 } });
  page.setDefaultTimeout(90_000);
  await page.addInitScript(listen);
  await visit(page, server.address);
  await (mode === "fly" ? fly(page) : save(page, rest[0]));
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
