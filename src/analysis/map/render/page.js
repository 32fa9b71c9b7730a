"use strict";
const { map, layouts, heat, findings: findingList } = JSON.parse(document.getElementById("data").textContent);
const [main, panel, search] = ["main", "panel", "search"].map((id) => document.getElementById(id));
const LAYERS = ["foundational", "tactical", "advanced"];
const NODE = { width: 164, height: 44, characters: 23 };
const MAX_RESULTS = 100;
const findings = new Map(findingList);
const places = new Map(map.clusters.flatMap((cluster, c) => cluster.skills.map((skill, s) => [skill.id, { skill, c, s }])));

// Children are nodes or strings, so no text is ever read as markup.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}
const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) => fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const short = (id) => id.split("/").pop();
const clip = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const address = (id) => `#${places.get(id).c}/${places.get(id).s}`;
const link = (id, label = id) => (places.has(id) ? el("a", { href: address(id), title: id }, label) : label);
const list = (items, tag = "ul") => el(tag, {}, items.map((item) => el("li", {}, item)));
const section = (title, items, tag) => items.length > 0 && [el("h2", {}, title), list(items, tag)];
const errorsIn = (skills) => skills.filter((skill) => findings.get(skill.id)?.some(([severity]) => severity === "error")).length;

function overview() {
  const card = (cluster, c) => {
    const shares = LAYERS.map((layer) => [layer, cluster.skills.filter((skill) => skill.layer === layer).length]).filter(([, count]) => count);
    const [errors, held] = [errorsIn(cluster.skills), cluster.verdicts.filter((verdict) => verdict.holds).length];
    return el("a", { class: "card", href: `#${c}` },
      el("b", {}, cluster.name.slice(cluster.name.indexOf("/") + 1)),
      el("span", { class: "bar" }, shares.map(([layer, count]) => el("i", { title: `${count} ${layer}`, style: `flex:${count};background:var(--${layer})` }))),
      el("span", { class: "faint" }, counted(cluster.skills.length, "skill"), ", ", cluster.publishable ? el("span", { class: "good" }, "publishable") : `${held} of 5 verdicts`),
      errors > 0 && el("span", { class: "error" }, `${errors} with errors`));
  };
  const domains = Map.groupBy(map.clusters.keys(), (c) => (map.clusters[c].name.includes("/") ? map.clusters[c].name.split("/")[0] : ""));
  const fires = ({ text, skills }) => [text, ": ", skills.length === 1 ? link(skills[0]) : el("span", { class: "warning" }, `${counted(skills.length, "skill")} fire`)];
  return [
    el("h1", {}, `${counted(places.size, "skill")} in ${counted(map.clusters.length, "cluster")}`),
    el("p", { class: "faint" }, `${map.clusters.filter((cluster) => cluster.publishable).length} publishable. Layers: `, LAYERS.map((layer) => [el("span", { style: `color:var(--${layer})` }, " ■ "), layer])),
    section("Capabilities, by keyword simulation", map.capabilities.map(fires)),
    [...domains].sort(([a], [b]) => a.localeCompare(b)).map(([domain, members]) => [domain && el("h2", {}, domain), el("div", { class: "cards" }, members.map((c) => card(map.clusters[c], c)))]),
  ];
}

// Links within a row arc over it; the others run from the top of one box to the bottom of the other.
function edgePath([x1, y1], [x2, y2]) {
  const half = NODE.height / 2 + 1;
  if (y1 === y2) return `M${x1},${y1 - half} Q${(x1 + x2) / 2},${y1 - half - 22 - Math.abs(x2 - x1) / 25} ${x2},${y2 - half}`;
  const [start, end] = y1 < y2 ? [y1 + half, y2 - half] : [y1 - half, y2 + half];
  const bow = x1 === x2 && Math.abs(end - start) > 60 ? NODE.width * 0.72 : 0;
  return `M${x1},${start} C${x1 + bow},${(start * 3 + end) / 4} ${x2 + bow},${(start + end * 3) / 4} ${x2},${end}`;
}

function drawing(cluster, c) {
  const { width, height, bands, centres } = layouts[c];
  const isHere = (id) => places.get(id)?.c === c;
  const edge = ({ from, to, reciprocal, kind }) =>
    svg("path", { class: reciprocal ? "edge" : "edge one-way", "data-skills": `${places.get(from).s} ${places.get(to).s}`, d: edgePath(centres[places.get(from).s], centres[places.get(to).s]) },
      svg("title", {}, `${short(from)} ${reciprocal ? "and" : "to"} ${short(to)}: ${kind}`));
  const node = (skill, s) => {
    const away = skill.related.filter((id) => !isHere(id)).length;
    const badge = skill.dangling.length ? `✕ ${skill.dangling.length} dangling` : away ? `↗ ${away} elsewhere` : "";
    return svg("a", { class: "node", href: `#${c}/${s}`, "data-skills": s, "aria-label": `${skill.id}, ${skill.layer}`, transform: `translate(${centres[s]})`, "text-anchor": "middle" },
      svg("title", {}, skill.id),
      svg("rect", { x: -NODE.width / 2, y: -NODE.height / 2, width: NODE.width, height: NODE.height, rx: 7, style: `stroke:var(--${skill.layer})` }),
      svg("text", { y: badge ? -2 : 4 }, clip(short(skill.id), NODE.characters)),
      svg("text", { y: 13, class: skill.dangling.length ? "badge error" : "badge" }, badge));
  };
  const band = ([layer, y, depth]) => svg("g", { class: "band" }, svg("rect", { y, width, height: depth, style: `fill:var(--${layer})` }), svg("text", { x: 10, y: y + 17 }, layer));
  const arrow = svg("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" }, svg("path", { d: "M0,0 8,4 0,8z", style: "fill:var(--warning)" }));
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Skills by layer" },
    arrow, bands.map(band), cluster.relations.filter(({ from, to }) => isHere(from) && isHere(to)).map(edge), cluster.skills.map(node));
}

function heatMap(title, cluster, rows, floor, colour) {
  if (!rows?.some((row, a) => row.some((value, b) => a !== b && value > 0))) return rows && el("div", {}, el("h2", {}, title), el("p", { class: "faint" }, "None within this cluster."));
  const cell = (value, a, b) => a === b ? el("td", { class: "faint" }, "·") : el("td", {
    title: `${short(cluster.skills[a].id)} and ${short(cluster.skills[b].id)}: ${(value / 100).toFixed(2)}`,
    style: `background:color-mix(in srgb, var(--${colour}) ${Math.max(0, value - floor) * 0.6 + 3}%, var(--card))`,
  }, value > floor && String(value));
  return el("div", {}, el("h2", {}, title), el("div", { class: "wide" }, el("table", { class: "heat" },
    el("thead", {}, el("tr", {}, el("td"), rows.map((_, b) => el("th", { scope: "col" }, String(b + 1))))),
    rows.map((row, a) => el("tr", {}, el("th", { scope: "row" }, link(cluster.skills[a].id, clip(short(cluster.skills[a].id), 32)), ` ${a + 1}`), row.map((value, b) => cell(value, a, b)))))));
}

function clusterView(c) {
  const cluster = map.clusters[c];
  const joined = (ids) => ids.map((id, at) => [at > 0 && ", ", link(id, short(id))]);
  const verdict = ({ check, holds }) => el("span", { class: holds ? "good" : "warning" }, holds ? "✓ " : "✕ not met: ", check);
  return [
    el("h1", {}, cluster.name),
    el("p", { class: "faint" }, `${counted(cluster.skills.length, "skill")}, ${cluster.publishable ? "" : "not "}publishable. A solid link runs both ways, and a dashed one only one way.`),
    el("div", { class: "wide" }, drawing(cluster, c)),
    el("div", { class: "pair" },
      el("div", {}, section("Verdicts", cluster.verdicts.map(verdict))),
      el("div", {}, section(`Journey: ${cluster.goal}`, cluster.journey.map((id) => link(id, short(id))), "ol")),
      el("div", {}, section("Patterns", cluster.patterns.map(({ kind, skills }) => [kind, ": ", joined(skills)])))),
    el("div", { class: "pair" }, heatMap("Trigger overlap, in % (the limit is 30)", cluster, heat[c].jaccard, 0, "error"), heatMap("Likeness of meaning, in %", cluster, heat[c].cosine, 20, "link")),
  ];
}

function skillPanel(skill, c) {
  const chips = (terms, kind) => terms.map((term) => el("span", { class: `chip ${kind}`, title: kind && "Other skills have it too" }, term));
  const oneWay = (id) => map.clusters[c].relations.some(({ from, to, reciprocal }) => from === skill.id && to === id && !reciprocal);
  const proposed = map.proposals.filter(({ a, b }) => a === skill.id || b === skill.id).map(({ a, b }) => link(a === skill.id ? b : a));
  return [
    el("a", { class: "close", href: `#${c}` }, "Close (Esc)"),
    el("b", {}, skill.id),
    el("div", { class: "faint" }, skill.layer, skill.inferred && " (inferred)", skill.bridges.length > 0 && `, bridges to ${skill.bridges.join(", ")}`),
    el("p", {}, skill.purpose),
    skill.unique_triggers.length + skill.contested_triggers.length > 0 && [el("h2", {}, "Triggers"), chips(skill.unique_triggers, ""), chips(skill.contested_triggers, "warning")],
    section("Related", [...skill.related.map((id) => [link(id), oneWay(id) && el("span", { class: "warning" }, " one-way")]), ...skill.dangling.map((name) => [name, el("span", { class: "error" }, " dangling")])]),
    section("Proposed links", proposed),
    section("Rivals", skill.rivals.map((id) => link(id))),
    section("Nearest", skill.nearest.map((id) => link(id))),
    section("Findings", (findings.get(skill.id) ?? []).map(([severity, rule, message]) => [el("b", { class: severity }, rule), " ", message])),
  ];
}

function results(text) {
  const words = text.toLowerCase().split(/\s+/);
  const has = (...parts) => words.every((word) => parts.join(" ").toLowerCase().includes(word));
  const found = [...places.values()].map(({ skill }) => skill).filter((skill) => has(skill.id, skill.purpose, ...skill.unique_triggers, ...skill.contested_triggers));
  found.sort((a, b) => has(short(b.id)) - has(short(a.id)));
  return [el("h1", {}, counted(found.length, "skill")), list(found.slice(0, MAX_RESULTS).map((skill) => [link(skill.id), el("div", { class: "faint" }, skill.purpose)])), found.length > MAX_RESULTS && el("p", {}, "Add a word to see the rest.")];
}

let shown;
function show(view, content) {
  if (view === shown) return;
  shown = view;
  main.replaceChildren(el("div", {}, content()));
  scrollTo(0, 0);
}

function route() {
  const [c, s] = location.hash.slice(1).split("/").map((part) => (part === "" ? NaN : Number(part)));
  const [skill, wasOpen] = [map.clusters[c]?.skills[s], main.querySelector(".node.lit")];
  search.value = "";
  show(map.clusters[c] ? c : "overview", map.clusters[c] ? () => clusterView(c) : overview);
  for (const part of main.querySelectorAll("[data-skills]")) part.classList.toggle("lit", part.dataset.skills.split(" ").includes(String(s)));
  panel.hidden = !skill;
  panel.replaceChildren(el("div", {}, skill && skillPanel(skill, c)));
  (skill ? panel : wasOpen?.isConnected ? wasOpen : main).focus({ preventScroll: true });
}

search.addEventListener("input", () => {
  panel.hidden = true;
  show(`?${search.value}`, search.value.trim() ? () => results(search.value.trim()) : overview);
});
// A link to the present address fires no hashchange.
addEventListener("click", (event) => event.target.closest("a")?.getAttribute("href") === (location.hash || "#") && route());
addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Enter" && event.target === search) {
    main.querySelector("li a")?.click();
  } else if (event.key === "Escape") {
    if (event.target === search) route();
    else location.hash = location.hash.includes("/") ? location.hash.split("/")[0] : "";
  }
});
route();
