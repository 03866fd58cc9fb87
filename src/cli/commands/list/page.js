"use strict";

// Only so many events are put on the page at a time, which keeps typing quick among thousands.
const PAGE_SIZE = 100;

const byId = (id) => document.getElementById(id);
const catalog = JSON.parse(byId("catalog").textContent);
const [words, pmu, topic, list, more] = ["words", "pmu", "topic", "events", "more"].map(byId);
let found = [];

// Strings among the children become text nodes, never markup.
function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

// Lower case, with one space before each word, so that a search can ask for the start of a word.
const folded = (text) => " " + text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();
const linkTo = (event) => "#" + [event.pmu, event.name].map(encodeURIComponent).join("/");

// The ways to write a word: itself, without a plural's ending, and its synonyms as whole words.
function waysToWrite(word) {
  const singular = word.replace(/(?<=ss|ch)es$|(?<=..[^s])s$/, "");
  const synonyms = catalog.synonyms.find((row) => row.includes(word) || row.includes(singular)) ?? [];
  return [" " + singular, ...synonyms.map((phrase) => ` ${phrase} `)];
}

// The events that have every word. A word counts most in the name, and among equals a short name comes first.
function search() {
  const query = folded(words.value);
  const wanted = query.split(" ").filter(Boolean).map(waysToWrite);
  const scored = [];
  for (const event of catalog.events) {
    if ((pmu.value && event.pmu !== pmu.value) || (topic.value && event.topic !== topic.value)) continue;
    const has = (text) => (ways) => ways.some((way) => text.includes(way));
    if (!wanted.every(has(event.foldedText))) continue;
    const isOwnName = event.source !== "libpfm" && event.code !== "";
    const inName = wanted.filter(has(event.foldedName)).length + (event.foldedName === query + " " ? 2 : 0);
    scored.push({ event, score: wanted.length ? inName + (isOwnName ? 0.6 : 0) - event.name.length / 200 : 0 });
  }
  return scored.sort((a, b) => b.score - a.score).map(({ event }) => event);
}

function copyable(label, text) {
  const code = element("code", {}, text);
  const button = element("button", { ariaLabel: `Copy ${label}` }, "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // A page that is served without TLS may not use the clipboard.
      getSelection().selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  return [element("dt", {}, label), element("dd", {}, code, button)];
}

function facts(event) {
  const row = (label, className, ...content) => [element("dt", {}, label), element("dd", { className }, ...content)];
  const cell = ([place, field, value]) => element("span", {}, element("small", {}, place), element("code", {}, `${field}=${value}`));
  const rows = [
    event.code ? copyable("Code", event.code) : [],
    ...event.spellings.map(([tool, text]) => copyable(tool, text)),
    event.bits.length ? row("Bits", "bits", ...event.bits.map(cell)) : [],
    ...event.facts.map(([label, text]) => row(label, "", text)),
    row("Source", "", [event.source, event.pmu, event.topic].filter(Boolean).join(", ")),
  ];
  return element(
    "div",
    { className: "facts" },
    event.details ? element("p", {}, event.details) : "",
    ...event.caveats.map(([severity, text]) => element("p", { className: severity }, `${severity}: ${text}`)),
    element("dl", {}, ...rows.flat()),
    element("a", { href: linkTo(event) }, "Link to this event"),
  );
}

function entry(event) {
  const name = element("span", { className: "name" }, event.name);
  const code = element("code", {}, event.code || "cannot be counted");
  const details = element("details", {}, element("summary", {}, name, code, element("span", { className: "brief" }, event.brief)));
  details.addEventListener("toggle", () => details.append(facts(event)), { once: true });
  return details;
}

function showMore() {
  const shown = list.children.length;
  list.append(...found.slice(shown, shown + PAGE_SIZE).map(entry));
  more.hidden = list.children.length === found.length;
}

function show(events) {
  found = events;
  list.replaceChildren();
  showMore();
  const total = catalog.events.length.toLocaleString("en");
  byId("status").textContent = found.length
    ? `${found.length.toLocaleString("en")} of ${total} events`
    : "No event matches. Try fewer words, or clear the filters.";
  scrollTo(0, 0);
}

function followLink() {
  const event = catalog.events.find((event) => linkTo(event) === location.hash);
  if (!event) return;
  [words.value, pmu.value, topic.value] = [event.name, "", ""];
  show([event, ...search().filter((other) => other !== event)]);
  list.firstChild.open = true;
  list.querySelector("summary").focus();
}

// `/` goes to the search box, and the arrows walk from there through the events.
function onKey(key) {
  const active = document.activeElement;
  const current = active.closest("details");
  let next = null;
  if (key.key === "/" && active !== words) next = words;
  else if (key.key === "ArrowDown" && active === words) next = list.querySelector("summary");
  else if (key.key === "ArrowDown" && current) next = current.nextElementSibling?.firstChild;
  else if (key.key === "ArrowUp" && current) next = current.previousElementSibling?.firstChild ?? words;
  if (!next || key.ctrlKey || key.metaKey || key.altKey) return;
  key.preventDefault();
  next.focus();
  if (next === words) words.select();
}

document.title = byId("title").textContent = `Events of ${catalog.title}`;
for (const event of catalog.events) {
  const otherNames = event.spellings.filter(([tool]) => tool !== "pcm").map(([, text]) => text);
  event.foldedName = folded(event.name) + " ";
  event.foldedText = folded([event.name, event.brief, event.details, event.code, ...otherNames].join(" ")) + " ";
}
for (const [select, field] of [[pmu, "pmu"], [topic, "topic"]]) {
  const values = [...new Set(catalog.events.map((event) => event[field]))].filter(Boolean).sort();
  select.append(...values.map((value) => element("option", { value }, value)));
}
for (const control of [words, pmu, topic]) control.addEventListener("input", () => show(search()));
more.addEventListener("click", showMore);
new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && showMore(), { rootMargin: "600px" }).observe(more);
addEventListener("keydown", onKey);
addEventListener("hashchange", followLink);
show(search());
followLink();
