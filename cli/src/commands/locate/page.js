
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const places = [];
for (const file of data.files) for (const line of file.lines) places[line.id] = { file, ...line };

const state = { view: null, suspects: new Map(), file: null, line: null, listed: 0 };

// `append` turns strings into text nodes, so the user's text is never parsed as HTML.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const choice = (onclick, isCurrent, ...children) =>
  make("button", { type: "button", onclick, ariaCurrent: isCurrent ? "true" : null }, ...children);
const fileName = (file) => file.name || "(no file)";
const textOf = ({ file, number }) => file.source?.[number - 1] ?? "";
const scoreText = (score) => score.toFixed(Math.abs(score) < 100 ? 2 : 0);

// The hue shows the score. The opacity shows the share of failing or of passing runs that cover the line, whichever is
// larger.
function tint(id, light = "var(--light)") {
  const { score = 0, failed = 0 } = state.suspects.get(id) ?? {};
  const [failing, passing] = [failed / (state.view.failed || 1), data.passing[id] / (data.passed || 1)];
  const share = Math.max(failing, passing);
  if (share === 0) return "rgb(128 128 128 / 0.16)";
  // With several faults, a line that only one fault's tests run has a low score, but should not look innocent.
  const heat = Math.min(Math.max(score / state.view.scale, (0.7 * failing) / (failing + passing)), 1);
  return `hsl(${120 * (1 - heat)} 85% ${light} / ${0.25 + 0.65 * share})`;
}

function tinted(element, id) {
  element.style.setProperty("--tint", tint(id));
  return element;
}

function showView(number) {
  const view = (state.view = data.views[number]);
  state.suspects = new Map(view.ranking.map(([id, score, failed, picked]) => [id, { score, failed, picked }]));
  state.listed = 8;
  const tab = (_, n) => choice(() => showView(n), n === number, n === 0 ? "All failures" : `Fault ${n}`);
  byId("views").replaceChildren(...data.views.map(tab));
  byId("views").hidden = data.views.length === 1;
  byId("tests").replaceChildren(...(view.tests.length ? view.tests : ["none"]).map((name) => make("li", {}, name)));
  byId("suite").hidden = !view.command;
  byId("command").textContent = view.command;
  const best = view.ranking[0]?.[0];
  show(places[best]?.file ?? data.files[0], best);
}

function show(file, line) {
  Object.assign(state, { file, line });
  listLines();
  listFiles();
  if (file) showSource();
}

function listLines() {
  const entry = ([id, score, , picked]) => {
    const place = places[id];
    const parts = [
      tinted(make("span", { className: "score" }, scoreText(score)), id),
      make("span", { className: "code" }, textOf(place).trim()),
      make("span", { className: "place", title: place.name }, place.name, picked ? " · picked by FLITSR" : ""),
    ];
    return make("li", {}, choice(() => show(place.file, id), id === state.line, ...parts));
  };
  byId("ranking").replaceChildren(...state.view.ranking.slice(0, state.listed).map(entry));
  byId("more").hidden = state.listed >= state.view.ranking.length;
}

// Draws each file as a strip with one stripe for each line, starting with the most suspicious file.
function listFiles() {
  const best = new Map();
  for (const [id, score] of state.view.ranking) if (!best.has(places[id].file)) best.set(places[id].file, { id, score });
  const entry = (file) => {
    const strip = make("canvas", { width: Math.min(file.lines.length, 2000), height: 1 });
    const pen = strip.getContext("2d");
    [...file.lines].sort((a, b) => a.number - b.number).forEach(({ id }, at) => {
      pen.fillStyle = tint(id, "50%");
      pen.fillRect(Math.floor((at * strip.width) / file.lines.length), 0, 1, 1);
    });
    const top = best.get(file);
    const labels = [fileName(file), top ? scoreText(top.score) : ""].map((text) => make("span", { title: text }, text));
    return make("li", {}, choice(() => show(file, top?.id), file === state.file, ...labels, strip));
  };
  byId("files").replaceChildren(...[...best.keys(), ...data.files.filter((file) => !best.has(file))].map(entry));
}

function showSource() {
  const { file, view } = state;
  const ids = new Map(file.lines.map((line) => [line.number, line.id]));
  const inSource = (file.source ?? []).map((text, at) => ({ id: ids.get(at + 1), number: at + 1, text }));
  // Lines that are not in the source text are shown by name.
  const others = file.lines.filter(({ number }) => !(number >= 1 && number <= inSource.length));
  others.sort((a, b) => a.number - b.number);
  const rows = document.createDocumentFragment();
  for (const { id, number, text, name } of inSource.concat(others)) {
    const { score, failed = 0 } = state.suspects.get(id) ?? {};
    const figures = id === undefined ? ["", "", ""] : [score === undefined ? "" : scoreText(score), `${failed}/${view.failed}`, `${data.passing[id]}/${data.passed}`];
    const row = make("tr", {}, ...[number ?? "", ...figures, text ?? name].map((cell) => make("td", {}, `${cell}`)));
    if (id !== undefined) tinted(row, id).ariaCurrent = id === state.line ? "true" : null;
    row.classList.toggle("best", score !== undefined && score === view.ranking[0][1]);
    rows.append(row);
  }
  byId("file").textContent = fileName(file) + (file.name && !file.source ? " (not found under the workspace)" : "");
  byId("source").replaceChildren(rows);
  const scroller = byId("scroller");
  scroller.scrollTop = (scroller.querySelector("[aria-current]")?.offsetTop ?? 0) - scroller.clientHeight / 2;
}

byId("headline").textContent = data.headline;
byId("formula").textContent = data.formula;
byId("more").onclick = () => {
  state.listed *= 3;
  listLines();
};
showView(0);
