// Starts `tomales` and headless Chromium, for the tests and the measurements.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = path.resolve(import.meta.dirname, "../../..");
export const PROGRAM = path.resolve(process.env.TOMALES ?? path.join(ROOT, "target/debug/tomales"));

export function launchBrowser() {
  const folders = process.env.PATH.split(path.delimiter);
  const executablePath = process.env.CHROMIUM ?? folders.map((folder) => path.join(folder, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH; CHROMIUM may name it");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

// Runs the program in a folder, and waits for the address that it prints.
export async function serve(folder, ...words) {
  const child = spawn(PROGRAM, [...words, "--no-open"], { cwd: folder, stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "exit").then(([status]) => status);
  const failed = ended.then((status) => Promise.reject(new Error(`tomales ended with status ${status}`)));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  return { address: line.match(/http:\S+/)[0], input: child.stdin, ended, stop: () => (child.kill("SIGINT"), ended) };
}

export const phase = (page, name) => page.waitForSelector(`body[data-phase=${name}]`, { state: "attached" });

// Opens the page, and waits until the picture is done and the camera may move.
export async function visit(page, address) {
  await page.goto(address);
  await page.waitForSelector("body[data-ready]:is([data-phase=done], [data-phase=held])", { state: "attached" });
}
