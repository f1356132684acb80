// One scene at a time: two of its views either side of a slider, and a tile for each view. All show
// the same place at the same zoom. Only this scene's pictures are ever decoded.
"use strict";

const zoomSteps = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32];
const errorGain = 8;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The pictures come last in the file, so that the tables need not wait for them.
const pageIsRead = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve));

function decode(url) {
  const image = new Image();
  image.src = url;
  return image.decode().then(() => image);
}

function samplesOf(image) {
  const context = element("canvas", { width: image.width, height: image.height }).getContext("2d");
  context.drawImage(image, 0, 0);
  return [context, context.getImageData(0, 0, image.width, image.height)];
}

// Grey where the two agree, and lighter or darker as the image errs.
function errorPicture(image, truth) {
  const [context, samples] = samplesOf(image);
  const [ours, theirs] = [samples.data, samplesOf(truth)[1].data];
  for (let i = 0; i < ours.length; i++) if (i % 4 !== 3) ours[i] = 128 + errorGain * (ours[i] - theirs[i]);
  context.putImageData(samples, 0, 0);
  return context.canvas;
}

// A canvas gets one pixel for each of the screen's, which is what 1:1 means.
function clearedContext(canvas) {
  const { width, height } = canvas.getBoundingClientRect();
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  return canvas.getContext("2d");
}

function frame(box, { x, y, width, height }, whole) {
  const percent = (part, all) => `${(100 * part) / all}%`;
  box.style.left = percent(x, whole.width);
  box.style.top = percent(y, whole.height);
  box.style.width = percent(width, whole.width);
  box.style.height = percent(height, whole.height);
}

class Viewer {
  constructor() {
    this.canvas = byId("canvas");
    this.wanted = { left: "input", right: null }; // views by name, which outlast a change of scene
    this.zoom = null;
    this.listenToControls();
    this.listenToPointer(byId("stage"));
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  // `describe(name)` gives a view's score as text.
  async show(scene, describe) {
    this.awaited = scene;
    await pageIsRead;
    const [overview, ...urls] = JSON.parse(byId(`scene-${scene.index}`).textContent);
    const images = await Promise.all(urls.map(decode));
    if (this.awaited !== scene) return;
    if (this.scene !== scene) {
      const { focus, window: kept } = scene;
      this.centre = { x: focus.x + focus.width / 2 - kept.x, y: focus.y + focus.height / 2 - kept.y };
    }
    Object.assign(this, { scene, describe, images, errors: [] });
    this.zoom ??= Math.max(this.fittingZoom(), 2);
    byId("overview").src = overview;
    byId("errors").parentNode.hidden = scene.views[0] !== "truth";
    byId("viewer").inert = false;
    this.describeExtent();
    this.makeTiles();
    offer(byId("left"), scene.views);
    offer(byId("right"), scene.views);
    this.draw();
  }

  describeExtent() {
    const { width, height, window: kept } = this.scene;
    const isWhole = kept.width === width && kept.height === height;
    const part = `; the report keeps ${kept.width} \u00d7 ${kept.height} of them, from ${kept.x}, ${kept.y}`;
    byId("extent").textContent = `${width} \u00d7 ${height} pixels${isWhole ? "" : part}`;
    frame(byId("kept"), kept, this.scene);
  }

  makeTiles() {
    const focused = this.tiles?.indexOf(document.activeElement);
    this.tiles = this.scene.views.map((name) =>
      element(
        "button",
        {
          title: `${name}: click to show it on the right, or with Shift on the left`,
          click: (event) => this.choose(event.shiftKey ? "left" : "right", name),
        },
        element("canvas"),
        element("span", {}, name),
        element("span", { class: "quiet" }, this.describe(name) || "\u00a0"),
      ),
    );
    byId("tiles").replaceChildren(...this.tiles);
    this.tiles[focused]?.focus();
  }

  indexOn(side) {
    const index = this.scene.views.indexOf(this.wanted[side]);
    return index >= 0 ? index : side === "left" ? 0 : this.scene.views.length - 1;
  }

  choose(side, name) {
    this.wanted[side] = name;
    this.draw();
  }

  step(side, by) {
    this.choose(side, this.scene.views.at((this.indexOn(side) + by) % this.scene.views.length));
  }

  fittingZoom() {
    const { width, height } = this.canvas.getBoundingClientRect();
    const kept = this.scene.window;
    const most = devicePixelRatio * Math.min(width / kept.width, height / kept.height);
    return zoomSteps.findLast((zoom) => zoom <= most) ?? zoomSteps[0];
  }

  // What lies under `pivot`, in screen pixels from the middle, stays there.
  zoomTo(zoom, pivot = { x: 0, y: 0 }) {
    const share = 1 - this.zoom / zoom;
    this.centre.x += (share * pivot.x) / this.zoom;
    this.centre.y += (share * pivot.y) / this.zoom;
    this.zoom = zoom;
    this.pan(0, 0);
  }

  zoomBy(steps, pivot) {
    this.zoomTo(zoomSteps[clamp(zoomSteps.indexOf(this.zoom) + steps, 0, zoomSteps.length - 1)], pivot);
  }

  // In screen pixels.
  pan(x, y) {
    const kept = this.scene.window;
    this.centre.x = clamp(this.centre.x + x / this.zoom, 0, kept.width);
    this.centre.y = clamp(this.centre.y + y / this.zoom, 0, kept.height);
    this.draw();
  }

  // A point on the stage, in screen pixels from its middle, becomes what the tiles show.
  lookAt(point) {
    const { x, y } = this.placeOn(this.canvas);
    this.centre.x = (point.x + this.canvas.width / 2 - x) / this.zoom;
    this.centre.y = (point.y + this.canvas.height / 2 - y) / this.zoom;
    this.pan(0, 0);
  }

  slideTo(percent) {
    byId("slider").value = percent;
    this.draw();
  }

  // Where a view's top left lies on a canvas. It leaves no margin that it could fill.
  placeOn(canvas) {
    const along = (room, length, centre) => {
      const spare = room - length * this.zoom;
      return Math.round(spare > 0 ? spare / 2 : clamp(room / 2 - centre * this.zoom, spare, 0));
    };
    const kept = this.scene.window;
    return {
      x: along(canvas.width, kept.width, this.centre.x),
      y: along(canvas.height, kept.height, this.centre.y),
    };
  }

  paint(context, index) {
    let image = this.images[index];
    if (byId("errors").checked && index > 0)
      image = this.errors[index] ??= errorPicture(image, this.images[0]);
    const { x, y } = this.placeOn(context.canvas);
    context.imageSmoothingEnabled = this.zoom < 1;
    context.imageSmoothingQuality = "high";
    context.drawImage(image, x, y, image.width * this.zoom, image.height * this.zoom);
  }

  drawStage() {
    const context = clearedContext(this.canvas);
    const percent = byId("slider").valueAsNumber;
    this.paint(context, this.indexOn("right"));
    context.rect(0, 0, Math.round((this.canvas.width * percent) / 100), this.canvas.height);
    context.clip();
    this.paint(context, this.indexOn("left"));
    byId("divider").style.left = `${percent}%`;
    for (const side of ["left", "right"]) {
      const name = this.scene.views[this.indexOn(side)];
      byId(side).value = this.indexOn(side);
      byId(`${side}-name`).textContent = [name, this.describe(name)].filter(Boolean).join(" \u00b7 ");
    }
  }

  drawMap() {
    const kept = this.scene.window;
    const { x, y } = this.placeOn(this.canvas);
    const seen = {
      x: kept.x + Math.max(0, -x / this.zoom),
      y: kept.y + Math.max(0, -y / this.zoom),
      width: Math.min(kept.width, this.canvas.width / this.zoom),
      height: Math.min(kept.height, this.canvas.height / this.zoom),
    };
    frame(byId("seen"), seen, this.scene);
  }

  draw() {
    if (!this.scene) return;
    this.drawStage();
    this.drawMap();
    this.tiles.forEach((tile, index) => {
      this.paint(clearedContext(tile.firstChild), index);
      tile.setAttribute("aria-pressed", index === this.indexOn("right"));
    });
    byId("zoom").textContent = this.zoom < 1 ? `1:${1 / this.zoom}` : `${this.zoom}:1`;
  }

  listenToControls() {
    for (const side of ["left", "right"])
      byId(side).onchange = (event) => this.choose(side, this.scene.views[event.target.value]);
    byId("slider").oninput = byId("errors").onchange = () => this.draw();
    byId("zoom-in").onclick = () => this.zoomBy(1);
    byId("zoom-out").onclick = () => this.zoomBy(-1);
    byId("zoom-one").onclick = () => this.zoomTo(1);
    byId("zoom-fit").onclick = () => this.zoomTo(this.fittingZoom());
  }

  listenToPointer(stage) {
    const fromMiddle = (event) => {
      const { left, top, width, height } = stage.getBoundingClientRect();
      return {
        x: (event.clientX - left - width / 2) * devicePixelRatio,
        y: (event.clientY - top - height / 2) * devicePixelRatio,
      };
    };
    stage.onpointerdown = (down) => {
      let last = fromMiddle(down);
      stage.setPointerCapture(down.pointerId);
      stage.onpointermove = (event) => {
        const now = fromMiddle(event);
        if (down.target === byId("divider")) this.slideTo(50 + (100 * now.x) / this.canvas.width);
        else this.pan(last.x - now.x, last.y - now.y);
        last = now;
      };
      stage.onpointerup = (up) => {
        stage.onpointermove = stage.onpointerup = null;
        const isClick = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < 3;
        if (isClick && down.target !== byId("divider")) this.lookAt(fromMiddle(up));
      };
    };
    stage.onpointercancel = () => (stage.onpointermove = null);

    // The wheel alone still scrolls the page. A touchpad's pinch comes as many small turns.
    const turnForStep = 40;
    let turned = 0;
    stage.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      turned += event.deltaY;
      if (Math.abs(turned) < turnForStep) return;
      this.zoomBy(-Math.sign(turned), fromMiddle(event));
      turned = 0;
    };
    stage.onkeydown = (event) => this.pressArrow(event);
  }

  pressArrow(event) {
    const ways = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    if (!Object.hasOwn(ways, event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const [x, y] = ways[event.key];
    const stride = 60 * devicePixelRatio;
    if (event.shiftKey) this.slideTo(byId("slider").valueAsNumber + 5 * x);
    else this.pan(stride * x, stride * y);
  }
}
