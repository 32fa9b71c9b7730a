// The data, and the helpers that turn it into elements.
const { map, heat, findings: findingList } = JSON.parse(document.getElementById("data").textContent);
const [main, panel, search] = ["main", "panel", "search"].map((id) => document.getElementById(id));
const LAYERS = ["foundational", "tactical", "advanced"];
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
const clusterPlaces = new Map(map.clusters.map((cluster, c) => [cluster.name, c]));
const clusterLink = (name) => el("a", { href: `#${clusterPlaces.get(name)}` }, name);
const command = (text) => el("code", {}, text);
const quoted = (word) => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? command(part) : part));
const legend = () => LAYERS.map((layer) => [el("span", { style: `color:var(--${layer})` }, " ● "), layer]);

// Each name that some skills link to and no skill has, with the command that mends it, the commonest first.
function danglingSteps(skills) {
  const byName = Map.groupBy(skills.flatMap((skill) => skill.dangling), (name) => name);
  return [...byName].sort(([, a], [, b]) => b.length - a.length).slice(0, 3).map(([name, uses]) => [
    el("b", { class: "error" }, `${counted(uses.length, "link")} to ${clip(name, 60)} ${uses.length === 1 ? "leads" : "lead"} nowhere. `),
    command(`skilldb relink ${quoted(name)} NEW`), " renames it everywhere, and ", command("--remove"), " drops it.",
  ]);
}
