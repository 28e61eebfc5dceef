"use strict";

// The form and the page number are the whole state, and the URL mirrors them.
// Lesson text reaches the document only as text nodes.

const PAGE_SIZE = 25;
const FIELDS = ["q", "agent", "category", "band", "sort"];

const byId = (id) => document.getElementById(id);
const form = byId("search");
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const compare = (one, other) => (one < other ? -1 : Number(one > other));

// The columns are those of `_row` in search.py.
const lessons = window.LESSONS.map(
  ([ref, url, title, rule, signs, confidence, rounded, band, adopters, disputed, updated]) => ({
    ref, url, title, rule, confidence, rounded, band, adopters, disputed, updated,
    agent: ref.slice(0, ref.indexOf("/")),
    category: ref.slice(ref.indexOf("/") + 1, ref.lastIndexOf("/") + 1),
    name: fold(`${title} ${ref}`),
    text: fold(`${rule} ${signs}`),
    score: 0,
  }),
);

const byEvidence = (a, b) => b.adopters - a.adopters || b.confidence - a.confidence;
const ORDERS = {
  "": (a, b) => b.score - a.score || byEvidence(a, b),
  adopters: byEvidence,
  confidence: (a, b) => b.confidence - a.confidence || b.adopters - a.adopters,
  updated: (a, b) => compare(b.updated, a.updated),
  title: (a, b) => compare(a.name, b.name),
};

let found = [];
let page = 1;

/** Zero unless the lesson has every word. A name counts for more, and so does a word's start. */
function score(lesson, words) {
  let total = 1;
  for (const word of words) {
    const weight = 3 * presence(lesson.name, word) || presence(lesson.text, word);
    if (!weight) return 0;
    total += weight;
  }
  return total;
}

function presence(text, word) {
  const at = text.indexOf(word);
  if (at < 0) return 0;
  return at > 0 && /[a-z]/.test(text[at - 1]) ? 1 : 4;
}

function search() {
  const { q, agent, category, band, sort } = Object.fromEntries(new FormData(form));
  const words = fold(q).split(/\s+/).filter(Boolean);
  found = lessons.filter(
    (lesson) =>
      (!agent || lesson.agent === agent) &&
      (!category || lesson.category.startsWith(`${category}/`)) &&
      (!band || lesson.band === band) &&
      (lesson.score = score(lesson, words)),
  );
  found.sort(ORDERS[sort]);
}

function withCode(text) {
  const code = (textContent) => Object.assign(document.createElement("code"), { textContent });
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? code(part) : part));
}

function item(lesson) {
  const node = byId("result").content.cloneNode(true);
  const fill = (selector, properties) => Object.assign(node.querySelector(selector), properties);
  fill("a", { href: lesson.url, textContent: lesson.title });
  node.querySelector(".rule").append(...withCode(lesson.rule));
  fill(".band", { textContent: `${lesson.band} ${lesson.rounded}` }).classList.add(lesson.band);
  fill(".disputed", { hidden: !lesson.disputed });
  fill(".adopters", { textContent: counted(lesson.adopters, "adopter") });
  fill(".ref", { textContent: lesson.ref });
  return node;
}

function show(wanted) {
  const last = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  page = Math.min(Math.max(1, wanted), last);
  const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  byId("results").replaceChildren(...shown.map(item));
  byId("count").firstChild.textContent = counted(found.length, "lesson");
  byId("nothing").hidden = found.length > 0;
  byId("pages").hidden = last === 1;
  byId("pages").querySelector("span").textContent = `Page ${page} of ${last}`;
  byId("previous").disabled = page === 1;
  byId("next").disabled = page === last;
}

function address() {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (page > 1) query.set("page", page);
  return location.pathname + (String(query) && `?${query}`);
}

function restore() {
  const query = new URLSearchParams(location.search);
  for (const name of FIELDS) {
    const field = form.elements[name];
    field.value = query.get(name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  search();
  show(parseInt(query.get("page"), 10) || 1);
}

function turn(step) {
  show(page + step);
  history.pushState(null, "", address());
  byId("count").focus();
}

form.addEventListener("input", () => {
  search();
  show(1);
  history.replaceState(null, "", address());
});
form.addEventListener("submit", (event) => event.preventDefault());
form.elements.q.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("results").querySelector("a")?.focus();
});
byId("previous").addEventListener("click", () => turn(-1));
byId("next").addEventListener("click", () => turn(1));
addEventListener("popstate", restore);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === form.elements.q) return;
  event.preventDefault();
  form.elements.q.focus();
  form.elements.q.select();
});
restore();
