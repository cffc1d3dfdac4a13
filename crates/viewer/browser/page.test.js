// Drives the page as a user would. SCREENSHOTS may name a folder to keep pictures of it in.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, afterEach, before, test } from "node:test";
import { PROGRAM, launchBrowser, phase, serve, visit } from "./harness.js";

const MARKUP = "<img src=x onerror=document.body.remove()>";
const CAMERA = `Projection "perspective" "fov" [35]\nRotate -20 1 0 0\nTranslate 0 -2.2 6\n`;
const SCENE = `Display "balls.png" "file" "rgba"
Format 480 270 1
${CAMERA}WorldBegin
LightSource "ambientlight" 1 "intensity" [0.25]
LightSource "distantlight" 2 "from" [-1 2 -2] "to" [0 0 0]
Surface "matte" "Kd" [0.4]
Patch "bilinear" "P" [-3 -0.8 2  3 -0.8 2  -3 -0.8 -2  3 -0.8 -2]
AttributeBegin
  Attribute "identifier" "name" "${MARKUP}"
  Surface "paint"
  Sphere 0.8 -1 1 360
AttributeEnd
Surface "plastic" Color 0.2 0.4 0.9 Translate 1.7 -0.3 0 Sphere 0.5 -1 1 360
WorldEnd
`;
const shader = (color) => `surface paint(float gain = 0.5)\n{\n    Ci = gain * ${color};\n    Oi = 1;\n}\n`;

const folder = mkdtempSync(path.join(tmpdir(), "tomales-"));
const save = (name, text) => writeFileSync(path.join(folder, name), text);
const faults = [];
let browser, page, server;

const photograph = (name) => process.env.SCREENSHOTS && page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
const pixels = () => page.evaluate(() => document.getElementById("final").toDataURL());
const clipboard = async (button) => {
  await page.click("#copy summary");
  await page.click(button);
  await page.waitForSelector("#toast:has-text('Copied')");
  return page.evaluate(() => navigator.clipboard.readText());
};

// Waits until the middle of the picture has a colour.
async function expectMiddle(...color) {
  const isShown = (color) => {
    const found = document.getElementById("final").getContext("2d").getImageData(240, 135, 1, 1).data;
    return found[3] === 255 && color.every((part, index) => Math.abs(found[index] - part) <= 1);
  };
  await page.waitForFunction(isShown, color);
  await phase(page, "done");
}

async function middle() {
  const { x, y, width, height } = await page.locator("#frame").boundingBox();
  return [x + width / 2, y + height / 2];
}

before(async () => {
  save("balls.rib", SCENE);
  save("paint.sl", shader("color(1, 0, 0)"));
  [server, browser] = await Promise.all([serve(folder, "view", "balls.rib"), launchBrowser()]);
  page = await browser.newPage({ viewport: { width: 1320, height: 760 }, permissions: ["clipboard-read", "clipboard-write"] });
  page.on("pageerror", (error) => faults.push(error));
  page.on("console", (message) => /Content Security Policy|Trusted/.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => /^http:..127\.0\.0\.1:|^blob:/.test(request.url()) || faults.push(request.url()));
});

afterEach(() => assert.deepEqual(faults.splice(0), []));

after(async () => {
  await Promise.all([browser?.close(), server?.stop()]);
  rmSync(folder, { recursive: true });
});

test("the page shows the picture, its channels and its values", async () => {
  await visit(page, server.address);
  await expectMiddle(128, 0, 0);
  await page.mouse.move(...(await middle()));
  await page.waitForSelector("#pixel:has-text('R 0.500')");
  await photograph("loaded");
  await page.getByRole("button", { name: "A", exact: true }).click();
  await expectMiddle(255, 255, 255);
  await page.getByRole("button", { name: "Colour" }).click();
  await expectMiddle(128, 0, 0);
});

test("a slider renders again, and can be copied and undone", async () => {
  await page.getByRole("slider", { name: "Brightness" }).press("ArrowRight");
  await expectMiddle(153, 0, 0);
  assert.equal(await clipboard("#copy-command"), "tomales balls.rib --brightness 1.2");
  await page.getByRole("button", { name: "Brightness" }).click();
  await expectMiddle(128, 0, 0);
});

test("a picked object's name is text, and its shader has sliders", async () => {
  await page.mouse.click(...(await middle()));
  await page.getByRole("slider", { name: "gain" }).press("End");
  assert.equal(await page.textContent("#object h2"), MARKUP);
  await expectMiddle(255, 0, 0);
  await photograph("picked");
  await page.getByRole("button", { name: "gain" }).click();
  await expectMiddle(128, 0, 0);
});

test("saving a shader renders again, and an error shows its line over the last good picture", async () => {
  save("paint.sl", shader("color(0, 1, 0)"));
  await expectMiddle(0, 128, 0);
  const good = await pixels();
  save("paint.sl", shader(`tint /* ${MARKUP} */`));
  await phase(page, "held");
  assert.match(await page.textContent("#messages .place"), /paint\.sl:3:17$/);
  assert.ok((await page.textContent("#messages pre")).includes(MARKUP));
  assert.equal(await page.locator("img").count(), 1);
  assert.equal(await pixels(), good);
  await photograph("error");
  save("paint.sl", shader("color(1, 0, 0)"));
  await expectMiddle(128, 0, 0);
  assert.ok(await page.isHidden("#messages"));
});

test("orbiting shows drafts and then a final picture, which the copied camera renders too", async () => {
  const [home, [x, y]] = [await pixels(), await middle()];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 200, y + 40, { steps: 5 });
  await page.waitForSelector("#facts:has-text('objects')");
  await photograph("draft");
  await page.mouse.up();
  await page.mouse.wheel(0, 100);
  await page.keyboard.press("KeyD", { delay: 100 });
  await phase(page, "done");
  assert.notEqual(await pixels(), home);

  await page.click("#save summary");
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save [value=png]")]);
  assert.equal(download.suggestedFilename(), "balls.png");
  save("moved.rib", SCENE.replace(CAMERA, await clipboard("#copy-camera")));
  execFileSync(PROGRAM, ["moved.rib"], { cwd: folder });
  const difference = await page.evaluate(async (files) => {
    const [first, second] = await Promise.all(files.map(async (bytes) => {
      const canvas = new OffscreenCanvas(480, 270).getContext("2d");
      canvas.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
      return canvas.getImageData(0, 0, 480, 270).data;
    }));
    return first.reduce((sum, value, index) => sum + Math.abs(value - second[index]), 0) / first.length;
  }, [await download.path(), path.join(folder, "balls.png")].map((file) => [...readFileSync(file)]));
  assert.ok(difference < 0.05, `the pictures differ by ${difference}`);

  await page.click("#home");
  await page.waitForFunction((home) => document.getElementById("final").toDataURL() === home, home, { polling: 100 });
});

test("an explanation comes with its legend", async () => {
  await page.getByRole("combobox", { name: "Explain" }).selectOption("depth");
  await page.waitForSelector("#legend:has-text('Surfaces along each ray')");
  await phase(page, "done");
  await photograph("explained");
});

test("another origin gets nothing, even with the token", async () => {
  const other = createServer((_, response) => response.end("other")).listen(0, "127.0.0.1");
  await new Promise((ready) => other.on("listening", ready));
  try {
    const order = async () => (await (await fetch(`${server.address}order`)).json()).number;
    const before = await order();
    await page.goto(`http://127.0.0.1:${other.address().port}/`);
    await page.evaluate((address) => fetch(`${address}render`, { method: "POST", body: "{}", mode: "no-cors" }).catch(() => {}), server.address);
    assert.equal(await order(), before);
  } finally {
    other.close().closeAllConnections();
  }
});

test("--view shows a render that goes on to write its file", async () => {
  // The scene comes through a pipe, so the page is open before the frame begins.
  const render = await serve(folder, "-", "--view", "-o", "seen.png");
  try {
    await page.goto(render.address);
    await phase(page, "reading");
    render.input.end(SCENE);
    await expectMiddle(128, 0, 0);
    assert.equal(await render.ended, 0);
    assert.ok(readFileSync(path.join(folder, "seen.png")).length > 0 && (await page.isHidden("aside")));
  } finally {
    await render.stop();
  }
});
