// What is chosen, and the controls that choose it.
"use strict";

const groups = gatherGroups();
const summaryTable = new SortableTable(byId("summary"));
const detailTable = new SortableTable(byId("details"));
const viewer = new Viewer();
const chosen = { group: groups[0], metric: results.metrics[0], picture: null };

const viewable = () => [...chosen.group.pictures.values()].filter((picture) => picture.scene);

function showPicture(picture) {
  chosen.picture = picture;
  byId("viewer").hidden = !picture;
  detailTable.mark((item) => item === picture);
  if (!picture) return;
  byId("picture").value = viewable().indexOf(picture);
  viewer.show(picture.scene, (method) => {
    const value = figure(picture.rows.get(method), chosen.metric);
    return Number.isNaN(value) ? "" : written(value, chosen.metric);
  });
}

function stepPicture(by) {
  const pictures = viewable();
  showPicture(pictures.at((pictures.indexOf(chosen.picture) + by) % pictures.length));
}

// For a name in a table, which leads to the viewer.
function leadingToViewer(action) {
  return () => {
    action();
    byId("viewer").scrollIntoView({ block: "nearest" });
    byId("stage").focus({ preventScroll: true });
  };
}

function showGroup() {
  const { group, metric } = chosen;
  const pictures = viewable();
  const chooseMethod = (row) =>
    pictures.length > 0 && !row.error && leadingToViewer(() => viewer.choose("right", row.method));
  const choosePicture = (picture) => picture.scene && leadingToViewer(() => showPicture(picture));
  summaryTable.show(summaryColumns(group, chooseMethod), group.summary);
  detailTable.show(detailColumns(group, metric, choosePicture), [...group.pictures.values()]);
  byId("details-title").textContent = `${metric.title} of each picture`;
  drawPlot(byId("plot"), group, metric);
  offer(byId("picture"), pictures.map((picture) => picture.name));
  showPicture(pictures.find((picture) => picture.name === chosen.picture?.name) ?? pictures[0]);
}

function choose(change) {
  Object.assign(chosen, change);
  showGroup();
}

function showHeader() {
  const sets = [...new Set(groups.map((group) => group.set))];
  document.title = byId("title").textContent = `${results.operation} on ${sets.join(", ") || "nothing"}`;
  byId("caption").textContent = caption;
  for (const group of groups) {
    const name = [sets.length > 1 || !group.condition ? group.set : "", group.condition].join(" ").trim();
    const radio = element("input", { type: "radio", name: "group", change: () => choose({ group }) });
    radio.checked = group === chosen.group;
    byId("groups").append(element("label", {}, radio, element("span", {}, name)));
  }
  offer(byId("metric"), results.metrics.map((metric) => metric.title));
}

function bestMethod({ summary }, metric) {
  const rivals = summary.filter((row) => row.method !== "input");
  const best = bestOf(rivals.map((row) => figure(row, metric)), metric);
  return rivals.find((row) => figure(row, metric) === best)?.method;
}

const shortcuts = new Map([
  ["[", () => stepPicture(-1)],
  ["]", () => stepPicture(1)],
  [",", () => viewer.step("right", -1)],
  [".", () => viewer.step("right", 1)],
  ["<", () => viewer.step("left", -1)],
  [">", () => viewer.step("left", 1)],
  ["-", () => viewer.zoomBy(-1)],
  ["+", () => viewer.zoomBy(1)],
  ["=", () => viewer.zoomBy(1)],
  ["1", () => byId("zoom-one").click()],
  ["0", () => byId("zoom-fit").click()],
  ["e", () => byId("errors").parentNode.hidden || byId("errors").click()],
]);

// A list takes typing as a search. Ctrl with Alt is how some keyboards type brackets.
function press(event) {
  const isForBrowser = event.metaKey || (event.ctrlKey && !event.altKey);
  if (!shortcuts.has(event.key) || isForBrowser || event.target.matches("select") || !viewer.scene) return;
  event.preventDefault();
  shortcuts.get(event.key)();
}

showHeader();
if (chosen.group) {
  byId("metric").onchange = (event) => choose({ metric: results.metrics[event.target.value] });
  byId("picture").onchange = (event) => showPicture(viewable()[event.target.value]);
  byId("previous").onclick = () => stepPicture(-1);
  byId("next").onclick = () => stepPicture(1);
  document.addEventListener("keydown", press);
  viewer.wanted.right = bestMethod(chosen.group, chosen.metric);
  showGroup();
} else {
  document.querySelector("main").hidden = true;
}
