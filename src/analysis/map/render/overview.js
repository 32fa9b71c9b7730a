
// The opening view: the library as a picture in which clusters that mean alike lie near each other.
const DOT_SPACING = 7;
const MAX_DOTS = 6000;
// With more clusters than this, only their areas are named, and each opens a picture of its own.
const MAX_LABELS = 60;
const LABEL = { characters: 20, line: 15, characterWidth: 7.4 };
// These are in units of a caption's font size.
const CAPTION = { line: 1.15, characterWidth: 0.7, gap: 0.5 };
const areas = [...Map.groupBy(map.clusters.keys(), (c) => map.clusters[c].area ?? "")].sort(([, a], [, b]) => b.length - a.length);
const areaPlaces = new Map(areas.map(([name], a) => [name, a]));
const tint = (c) => `--hue:${((map.clusters[c].area ? areaPlaces.get(map.clusters[c].area) : c) * 137.5 + 220) % 360}`;

function wrapped(text) {
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length > 0 && lines.at(-1).length + word.length < LABEL.characters) lines.push(`${lines.pop()} ${word}`);
    else lines.push(clip(word, LABEL.characters + 4));
  }
  return lines;
}

// Gives each node an x and a y, so that nodes that pull each other lie near and none overlap.
function arrange(nodes, pulls, flatness) {
  const links = d3.forceLink(pulls).distance(({ source, target }) => source.room + target.room).strength(({ strength }) => strength);
  const mean = nodes.reduce((sum, { room }) => sum + room, 0) / nodes.length;
  nodes.forEach((node, at) => Object.assign(node, spiral(at, mean)));
  const simulation = d3.forceSimulation(nodes).stop().force("links", links).force("spread", d3.forceManyBody().strength(-mean * mean / 12))
    .force("x", d3.forceX().strength(0.04)).force("y", d3.forceY().strength(0.04 * flatness)).tick(150);
  // Nodes can pass each other only until they are made solid.
  simulation.force("spread", null).force("solid", d3.forceCollide(({ room }) => room).iterations(4)).alpha(0.7).tick(250);
}

const spiral = (at, spacing) => ({ x: spacing * Math.sqrt(at + 0.5) * Math.cos(at * 2.39996), y: spacing * Math.sqrt(at + 0.5) * Math.sin(at * 2.39996) });

// The pulls between nodes, each of which stands for some clusters.
function pullsBetween(nodes, clustersOf) {
  const nodeOf = new Map(nodes.flatMap((node) => clustersOf(node).map((c) => [c, node])));
  return [...nodeOf].flatMap(([c, source]) => map.clusters[c].nearest
    .map((name, rank) => ({ source, target: nodeOf.get(clusterPlaces.get(name)), strength: 0.25 / (rank + 1) / clustersOf(source).length }))
    .filter(({ target }) => target && target !== source));
}

function bubbles(clusters, isLabelled, flatness) {
  const nodes = clusters.map((c) => {
    const radius = DOT_SPACING * Math.sqrt(map.clusters[c].skills.length) + 8;
    const lines = isLabelled ? wrapped(map.clusters[c].name) : [];
    const drop = (lines.length * LABEL.line) / 2;
    const halfWidth = (Math.max(0, ...lines.map((line) => line.length)) * LABEL.characterWidth) / 2;
    const corner = Math.hypot(halfWidth, 0.8 * (radius + drop));
    return { c, radius, lines, drop, room: isLabelled ? Math.max(radius + drop, corner) + (clusters.length > 20 ? 2 : 20) : radius + 2 };
  });
  arrange(nodes, pullsBetween(nodes, ({ c }) => [c]), flatness);
  nodes.forEach((node) => (node.y -= node.drop));
  return nodes;
}

function bubble({ c, x, y, radius, lines }) {
  const { name, skills } = map.clusters[c];
  const ordered = places.size > MAX_DOTS ? [] : skills.toSorted((a, b) => LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer));
  const dot = (skill, at) => {
    const { x: cx, y: cy } = spiral(at, DOT_SPACING);
    return svg("circle", { cx, cy, r: 4.2, style: `fill:var(--${skill.layer})` }, lines.length > 0 && svg("title", {}, skill.id));
  };
  return svg("a", { class: "bubble", href: `#${c}`, transform: `translate(${x},${y})`, style: tint(c), "aria-label": name },
    svg("title", {}, `${name}: ${counted(skills.length, "skill")}`), svg("circle", { class: "ground", r: radius }), ordered.map(dot),
    lines.map((line, at) => svg("text", { y: radius + (at + 1) * LABEL.line }, line)));
}

// Lays out each area apart, and then the areas as wholes.
function regions() {
  const wholes = areas.map(([name, clusters], a) => {
    const nodes = bubbles(clusters, false, 1);
    return { name, a, nodes, room: Math.max(...nodes.map(({ x, y, radius }) => Math.hypot(x, y) + radius)) + 14 };
  });
  arrange(wholes, pullsBetween(wholes, ({ nodes }) => nodes.map(({ c }) => c)), 3);
  wholes.forEach(({ x, y, nodes }) => nodes.forEach((node) => Object.assign(node, { x: node.x + x, y: node.y + y })));
  return wholes;
}

// Puts each area's caption at its centre, or as near to that as leaves those of larger areas uncovered.
function captions(wholes, size) {
  const placed = [];
  for (const { name, a, x, y } of wholes) {
    // An area's whole name would cover its neighbours.
    const lines = wrapped(name.split(/, | and /).slice(0, 2).join(", "));
    const width = size * (CAPTION.characterWidth * Math.max(...lines.map((line) => line.length)) + CAPTION.gap);
    const box = { a, lines, x, y, width, height: size * (CAPTION.line * lines.length + CAPTION.gap) };
    const covers = (other) => 2 * Math.abs(box.x - other.x) < box.width + other.width && 2 * Math.abs(box.y - other.y) < box.height + other.height;
    for (let at = 0; placed.some(covers); at++) {
      const step = spiral(at, size / 3);
      Object.assign(box, { x: x + step.x, y: y + step.y });
    }
    placed.push(box);
  }
  return placed;
}

function picture(clusters) {
  const wholes = clusters.length > MAX_LABELS && clusters.length === map.clusters.length ? regions() : [];
  const nodes = wholes.length > 0 ? wholes.flatMap((whole) => whole.nodes) : bubbles(clusters, true, 3.5);
  const nodeOf = new Map(nodes.map((node) => [map.clusters[node.c].name, node]));
  const extent = (axis) => [Math.min(...nodes.map((node) => node[axis] - node.room)) - 10, Math.max(...nodes.map((node) => node[axis] + node.room + node.drop)) + 10];
  const [[left, right], [top, bottom]] = [extent("x"), extent("y")];
  const links = map.cluster_links.filter(({ a, b }) => nodeOf.has(a) && nodeOf.has(b)).slice(0, 3 * nodes.length);
  const line = ({ a, b, links: count }) => svg("line", { class: "bridge", x1: nodeOf.get(a).x, y1: nodeOf.get(a).y, x2: nodeOf.get(b).x, y2: nodeOf.get(b).y, "stroke-width": Math.min(9, 0.5 + count / 2.5) },
    svg("title", {}, `${counted(count, "link")}: ${a} ↔ ${b}`));
  const size = (right - left) / 110;
  const caption = ({ a, x, y, lines }) => svg("a", { class: "area", href: `#area/${a}`, transform: `translate(${x},${y})`, style: `font-size:${size}px;stroke-width:${size / 2.5}px` },
    lines.map((text, at) => svg("text", { y: (at + 0.8 - lines.length / 2) * size * CAPTION.line }, text)));
  return svg("svg", { class: "picture", viewBox: `${left} ${top} ${right - left} ${bottom - top}`, style: `max-height:${Math.min(860, 1.15 * (bottom - top))}px`, role: "group", "aria-label": "Clusters by meaning" },
    links.map(line), nodes.map(bubble), captions(wholes, size).map(caption));
}

function card(c) {
  const cluster = map.clusters[c];
  const shares = LAYERS.map((layer) => [layer, cluster.skills.filter((skill) => skill.layer === layer).length]).filter(([, count]) => count);
  const errors = errorsIn(cluster.skills);
  const failed = cluster.verdicts.filter(({ holds, required }) => required && !holds).length + cluster.skills.some((skill) => skill.dangling.length > 0);
  return el("a", { class: "card", href: `#${c}` },
    el("b", {}, cluster.name),
    el("span", { class: "bar" }, shares.map(([layer, count]) => el("i", { title: `${count} ${layer}`, style: `flex:${count};background:var(--${layer})` }))),
    el("span", { class: "faint" }, counted(cluster.skills.length, "skill"), ", ", cluster.publishable ? el("span", { class: "good" }, "publishable") : `${counted(failed, "thing")} to mend`),
    errors > 0 && el("span", { class: "error" }, `${errors} with errors`));
}

function nextSteps() {
  const skills = map.clusters.flatMap((cluster) => cluster.skills);
  const failing = (at) => map.clusters.filter(({ verdicts }) => verdicts[at].required && !verdicts[at].holds);
  const failures = (map.clusters[0]?.verdicts ?? []).map(({ check }, at) => [check, failing(at)]).filter(([, clusters]) => clusters.length > 0);
  const errors = errorsIn(skills);
  return [
    ...danglingSteps(skills),
    errors > 0 && [el("b", {}, `${counted(errors, "skill")} with errors. `), command("skilldb audit"), " ranks their causes, and ", command("--fix"), " mends the safe ones."],
    ...failures.map(([check, clusters]) => [el("b", {}, `${counted(clusters.length, "cluster")} failing a check. `), `The check is that ${check}. For what to change, open `, clusterLink(clusters[0].name), "."]),
    map.proposals.length > 0 && [el("b", {}, `${counted(map.proposals.length, "link")} proposed `), "for skills that have under two. ", command("skilldb map --apply-links"), " writes them."],
  ].filter(Boolean);
}

function rivalItem({ a, b, cosine, shared, lost_triggers: lost, advice }) {
  const astray = lost.flat().length;
  const evidence = [cosine !== null && `${Math.round(cosine * 100)}% alike`, shared > 0 && counted(shared, "shared trigger"), astray > 0 && `${counted(astray, "trigger")} going to the other`].filter(Boolean).join(", ");
  const label = short(a) === short(b) ? (id) => id : short;
  return [link(a, label(a)), " and ", link(b, label(b)), el("span", { class: "faint" }, evidence && ` (${evidence})`), el("div", { class: "faint" }, advice)];
}

function overview() {
  const fires = ({ text, skills }) => [text, ": ", skills.length === 1 ? link(skills[0]) : el("span", { class: "warning" }, `${counted(skills.length, "skill")} fire`)];
  const column = (title, items, otherwise) => el("div", {}, items.length > 0 ? section(title, items) : [el("h2", {}, title), el("p", { class: "faint" }, otherwise)]);
  const linked = ({ a, b, links }) => [clusterLink(a), " ↔ ", clusterLink(b), el("span", { class: "faint" }, ` (${links})`)];
  return [
    el("h1", {}, `${counted(places.size, "skill")} in ${counted(map.clusters.length, "cluster")}`),
    el("p", { class: "faint" }, "Clusters that mean alike lie near each other, and lines are their links. Click a cluster to open it. Each dot is a skill, named when you point at it:", legend()),
    places.size > 0 && picture([...map.clusters.keys()]),
    el("div", { class: "thirds" },
      column("What to do next", nextSteps(), "Nothing: every cluster passes its checks."),
      column("Worst rivals", map.rivals.map(rivalItem), "No two skills have much the same triggers, description or body."),
      column("Most linked clusters", map.cluster_links.slice(0, 6).map(linked), "No link leaves its cluster.")),
    section("Capabilities, by keyword simulation", map.capabilities.map(fires)),
    areas.map(([name, clusters], a) => [el("h2", {}, name ? el("a", { href: `#area/${a}` }, name) : "Clusters"), el("div", { class: "cards" }, clusters.map(card))]),
  ];
}

function areaView(a) {
  const [name, clusters] = areas[a];
  return [el("h1", {}, name), el("p", { class: "faint" }, `${counted(clusters.length, "cluster")}. Each dot is a skill:`, legend()), picture(clusters), el("h2", {}, "Clusters"), el("div", { class: "cards" }, clusters.map(card))];
}
