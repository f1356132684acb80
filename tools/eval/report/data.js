// The results, and what the rest of the page shares. Names come from users' files, so they reach
// the page only as text nodes and attribute values, never as markup.
"use strict";

const byId = (id) => document.getElementById(id);
const { results, caption, scenes } = JSON.parse(byId("data").textContent);

const costs = [
  { key: "seconds", title: "Time (s)", decimals: 3, higher_is_better: false },
  { key: "megabytes", title: "Memory (MB)", decimals: 1, higher_is_better: false },
];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

// Attributes that are functions listen for the event of their name.
function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function offer(select, names) {
  select.replaceChildren(...names.map((name, index) => element("option", { value: index }, name)));
}

// JSON has no infinity, so a perfect PSNR comes as "inf".
function figure(row, column) {
  const value = row?.[column.key];
  if (typeof value === "number") return value;
  return value === "inf" ? Infinity : value === "-inf" ? -Infinity : NaN;
}

function written(value, column) {
  if (Number.isNaN(value)) return "\u2013";
  return Number.isFinite(value) ? value.toFixed(column.decimals) : value > 0 ? "\u221e" : "-\u221e";
}

function bestOf(values, column) {
  const known = values.filter((value) => !Number.isNaN(value));
  return column.higher_is_better ? Math.max(...known) : Math.min(...known);
}

// A group is one data set under one condition. Its pictures map methods to their rows.
function gatherGroups() {
  const groups = new Map();
  const groupOf = ({ set, condition }) => {
    const key = JSON.stringify([set, condition]);
    if (!groups.has(key)) groups.set(key, { set, condition, summary: [], pictures: new Map() });
    return groups.get(key);
  };
  for (const row of results.summary) groupOf(row).summary.push(row);
  for (const row of results.rows) {
    const { pictures } = groupOf(row);
    if (!pictures.has(row.picture)) pictures.set(row.picture, { name: row.picture, rows: new Map() });
    pictures.get(row.picture).rows.set(row.method, row);
  }
  scenes.forEach((scene, index) => {
    const picture = groupOf(scene).pictures.get(scene.picture);
    if (picture) picture.scene = { ...scene, index };
  });
  return [...groups.values()].filter((group) => group.summary.length > 0);
}
