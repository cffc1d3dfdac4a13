// The camera, as a movement from the space of the scene's own: x right, y up, z away from the eye.

import { brief } from "./page.js";

const DEGREES = 180 / Math.PI;
const shift = (x, y, z) => new DOMMatrix().translate(x, y, z);
const turn = ([x, y, z], degrees) => new DOMMatrix().rotateAxisAngle(x, y, z, degrees);

export class Camera {
  movement = new DOMMatrix();
  zoom = 1;
  // From the eye to the point that it orbits. Unknown until the server has looked.
  distance = null;
  // The scene's own camera, as the server describes it.
  own = null;

  get isHome() {
    return this.movement.isIdentity && this.zoom === 1;
  }

  toJSON() {
    return { movement: [...this.movement.toFloat64Array()], zoom: this.zoom };
  }

  restore({ movement, zoom }) {
    Object.assign(this, { movement: new DOMMatrix(movement), zoom });
  }

  goHome() {
    Object.assign(this, { movement: new DOMMatrix(), zoom: 1, distance: null });
  }

  #apply(matrix) {
    this.movement = matrix.multiply(this.movement);
  }

  #up() {
    const { x, y, z } = this.movement.transformPoint(new DOMPoint(...this.own.up, 0));
    return [x, y, z];
  }

  // The camera-space point at a depth, under a place given in shares of the frame's width and height.
  #pointAt(x, y, depth) {
    const [left, right, bottom, top] = this.own.window;
    const scale = (this.own.perspective ? depth : 1) / this.zoom;
    return [(left + x * (right - left)) * scale, (top + y * (bottom - top)) * scale, depth];
  }

  // Turns about the point at `depth` on the line of sight. The horizon stays level, and never turns over.
  #turnAbout(depth, across, down) {
    const up = this.#up();
    const elevation = Math.atan2(up[2], up[1]) * DEGREES;
    const pitch = Math.max(-89.5, Math.min(89.5, elevation - down)) - elevation;
    const rotation = turn([1, 0, 0], pitch).multiply(turn(up, -across));
    this.#apply(shift(0, 0, depth).multiply(rotation).multiply(shift(0, 0, -depth)));
  }

  // Drags are in shares of the frame.
  orbit(x, y) {
    this.#turnAbout(this.distance, 220 * x, 140 * y);
  }

  look(x, y) {
    this.#turnAbout(0, 90 * x, -55 * y);
  }

  pan(x, y) {
    const [from, to] = [this.#pointAt(0, 0, this.distance), this.#pointAt(x, y, this.distance)];
    this.#apply(shift(to[0] - from[0], to[1] - from[1], 0));
  }

  // Enlarges what is at the orbit's distance by `factor`, and keeps the place `x`, `y` still.
  approach(factor, x, y) {
    const [across, up] = this.#pointAt(x, y, this.distance);
    const way = 1 - 1 / factor;
    if (this.own.perspective) {
      this.#apply(shift(-across * way, -up * way, -this.distance * way));
      this.distance /= factor;
    } else if (Math.abs(Math.log10(this.zoom * factor)) < 5) {
      this.#apply(shift(-across * way, -up * way, 0));
      this.zoom *= factor;
    }
  }

  // In units of the orbit's distance.
  fly(right, rise, forward) {
    if (!this.own.perspective) {
      this.pan(-right, rise);
      return this.approach(Math.exp(forward), 0.5, 0.5);
    }
    const [x, y, z] = this.#up().map((part) => part * rise);
    this.#apply(shift(...[right + x, y, forward + z].map((part) => -part * this.distance)));
  }

  // Brings a point to the middle of the frame, and orbits it from then on.
  focus(x, y, depth) {
    const [point, middle] = [this.#pointAt(x, y, depth), this.#pointAt(0.5, 0.5, depth)];
    this.#apply(shift(middle[0] - point[0], middle[1] - point[1], 0));
    this.distance = depth;
  }

  // Requests that replace the scene's own, from `Projection` to just before `WorldBegin`.
  toRib([width, height]) {
    const list = (numbers) => numbers.map((number) => brief(Math.abs(number) < 1e-7 ? 0 : number, 7)).join(" ");
    const slopes = this.own.window.map((edge) => edge / this.zoom);
    const half = (side) => Math.abs(slopes[side + 1] - slopes[side]) / 2;
    const tangent = this.own.perspective ? half(width >= height ? 2 : 0) : 1;
    const fov = brief(2 * Math.atan(tangent) * DEGREES, 6);
    return [
      `ScreenWindow ${list(slopes.map((edge) => edge / tangent))}`,
      this.own.perspective ? `Projection "perspective" "fov" [${fov}]` : 'Projection "orthographic"',
      `ConcatTransform [${list([...this.movement.multiply(new DOMMatrix(this.own.fromWorld)).toFloat64Array()])}]\n`,
    ].join("\n");
  }
}
