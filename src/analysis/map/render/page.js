
// A skill's panel, the search, and moving between views.
const MAX_RESULTS = 100;

function skillPanel(skill, c) {
  const chips = (terms, kind) => terms.map((term) => el("span", { class: `chip ${kind}`, title: kind && "Other skills have it too" }, term));
  const oneWay = (id) => map.clusters[c].relations.some(({ from, to, reciprocal }) => from === skill.id && to === id && !reciprocal);
  const proposed = map.proposals.filter(({ a, b }) => a === skill.id || b === skill.id).map(({ a, b }) => link(a === skill.id ? b : a));
  return [
    el("a", { class: "close", href: `#${c}` }, "Close (Esc)"),
    el("b", {}, skill.id),
    el("div", { class: "faint" }, skill.layer, skill.inferred && ` (inferred: ${skill.inferred_from})`, skill.bridges.length > 0 && `, bridges to ${skill.bridges.join(", ")}`),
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

// Laying out the picture takes a moment, so the overview is made only once.
let opening;
const home = () => (opening ??= el("div", {}, overview()));

let shown;
function show(view, content) {
  if (view === shown) return;
  shown = view;
  main.replaceChildren(el("div", {}, content()));
  scrollTo(0, 0);
}

// Brings out one skill of the cluster in view, with its links.
function light(s) {
  for (const part of main.querySelectorAll("[data-skills]")) part.classList.toggle("lit", part.dataset.skills.split(" ").includes(String(s)));
}

function route() {
  const [c, s] = location.hash.slice(1).split("/").map((part) => (part === "" ? NaN : Number(part)));
  const [skill, wasOpen] = [map.clusters[c]?.skills[s], main.querySelector(".node.lit")];
  search.value = "";
  if (map.clusters[c]) show(c, () => clusterView(c));
  else if (location.hash.startsWith("#area/") && areas[s]) show(location.hash, () => areaView(s));
  else show("overview", home);
  light(s);
  panel.hidden = !skill;
  panel.replaceChildren(el("div", {}, skill && skillPanel(skill, c)));
  (skill ? panel : wasOpen?.isConnected ? wasOpen : main).focus({ preventScroll: true });
}

search.addEventListener("input", () => {
  panel.hidden = true;
  show(`?${search.value}`, search.value.trim() ? () => results(search.value.trim()) : home);
});
// A link to the present address fires no hashchange.
addEventListener("click", (event) => event.target.closest("a")?.getAttribute("href") === (location.hash || "#") && route());
addEventListener("hashchange", route);
main.addEventListener("pointerover", (event) => light(event.target.closest(".node")?.dataset.skills ?? location.hash.split("/")[1]));
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Enter" && event.target === search) {
    main.querySelector("li a")?.click();
  } else if (event.key === "Escape") {
    if (event.target === search) route();
    else location.hash = /^#\d+\//.test(location.hash) ? location.hash.split("/")[0] : "";
  }
});
route();
