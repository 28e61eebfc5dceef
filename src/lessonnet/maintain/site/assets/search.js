"use strict";

// The search on the front page: it filters, sorts and pages the lessons in `window.LESSONS`.
//
// The form and the page number are the whole state, and the URL mirrors them.
// Lesson text reaches the document only as text nodes.

const PAGE_SIZE = 25;
const FORM_FIELDS = ["q", "agent", "category", "band", "sort"];

// A searched word scores more at the start of a word, and more again in a title or a ref.
const SCORE_AT_WORD_START = 4;
const SCORE_INSIDE_WORD = 1;
const NAME_WEIGHT = 3;

/** The comparison for each value of the form's "Sort by". */
const SORT_ORDERS = {
  "": (a, b) => b.score - a.score || byAdopters(a, b),
  adopters: byAdopters,
  confidence: (a, b) => b.confidence - a.confidence || b.adopters - a.adopters,
  updated: (a, b) => compareText(b.updated, a.updated),
  title: (a, b) => compareText(a.foldedName, b.foldedName),
};

const form = byId("search");
const searchBox = form.elements.q;
const lessons = window.LESSONS.map(lessonFromRow);

let matches = [];
let currentPage = 1;

// Searching

/** Return the lesson in one row of the data. The columns are those of `_SearchRow` in search.py. */
function lessonFromRow(row) {
  const [
    ref, url, title, rule, triggers, confidence, confidenceText, band, adopters, disputed, updated,
  ] = row;
  const firstSlash = ref.indexOf("/");
  const lastSlash = ref.lastIndexOf("/");
  return {
    ref, url, title, rule, confidence, confidenceText, band, adopters, disputed, updated,
    agent: ref.slice(0, firstSlash),
    category: ref.slice(firstSlash + 1, lastSlash + 1), // with its closing slash
    foldedName: fold(`${title} ${ref}`),
    foldedText: fold(`${rule} ${triggers}`),
    score: 0,
  };
}

/** Return text in lower case and without accents, so that "cafe" finds "Café". */
function fold(text) {
  return text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

/** Set `matches` to the lessons that the form asks for, in the order that it asks for. */
function search() {
  const fields = Object.fromEntries(new FormData(form));
  const words = fold(fields.q).split(/\s+/).filter((word) => word !== "");
  matches = [];
  for (const lesson of lessons) {
    if (!passesFilters(lesson, fields)) continue;
    lesson.score = scoreLesson(lesson, words);
    if (lesson.score > 0) matches.push(lesson);
  }
  matches.sort(SORT_ORDERS[fields.sort]);
}

function passesFilters(lesson, { agent, category, band }) {
  if (agent && lesson.agent !== agent) return false;
  if (category && !lesson.category.startsWith(`${category}/`)) return false;
  if (band && lesson.band !== band) return false;
  return true;
}

/** Return how well a lesson matches the words, or 0 unless it has them all. */
function scoreLesson(lesson, words) {
  let total = 1; // so that every lesson matches an empty search
  for (const word of words) {
    let score = NAME_WEIGHT * scoreWord(word, lesson.foldedName);
    if (score === 0) score = scoreWord(word, lesson.foldedText);
    if (score === 0) return 0;
    total += score;
  }
  return total;
}

/** Score the first place where a word occurs in a text, or return 0 if it does not. */
function scoreWord(word, text) {
  const position = text.indexOf(word);
  if (position < 0) return 0;
  const followsLetter = position > 0 && /[a-z]/.test(text[position - 1]);
  return followsLetter ? SCORE_INSIDE_WORD : SCORE_AT_WORD_START;
}

function byAdopters(a, b) {
  return b.adopters - a.adopters || b.confidence - a.confidence;
}

function compareText(a, b) {
  if (a < b) return -1;
  if (a > b) return 1;
  return 0;
}

// Showing the results

function byId(id) {
  return document.getElementById(id);
}

/** Show one page of the matches, or the nearest page that there is. */
function showPage(wantedPage) {
  const lastPage = Math.max(1, Math.ceil(matches.length / PAGE_SIZE));
  currentPage = Math.min(Math.max(1, wantedPage), lastPage);
  const shown = matches.slice((currentPage - 1) * PAGE_SIZE, currentPage * PAGE_SIZE);

  byId("results").replaceChildren(...shown.map(renderLesson));
  byId("count").firstChild.textContent = counted(matches.length, "lesson");
  byId("nothing").hidden = matches.length > 0;
  byId("pages").hidden = lastPage === 1;
  byId("pages").querySelector("span").textContent = `Page ${currentPage} of ${lastPage}`;
  byId("previous").disabled = currentPage === 1;
  byId("next").disabled = currentPage === lastPage;
}

/** Return a copy of the `#result` template, filled in for one lesson. */
function renderLesson(lesson) {
  const item = byId("result").content.cloneNode(true);

  const link = item.querySelector("a");
  link.href = lesson.url;
  link.textContent = lesson.title;

  const badge = item.querySelector(".band");
  badge.textContent = `${lesson.band} ${lesson.confidenceText}`;
  badge.classList.add(lesson.band);

  item.querySelector(".rule").append(...renderCodeSpans(lesson.rule));
  item.querySelector(".disputed").hidden = !lesson.disputed;
  item.querySelector(".adopters").textContent = counted(lesson.adopters, "adopter");
  item.querySelector(".ref").textContent = lesson.ref;
  return item;
}

/** Split a line of Markdown into plain strings and `<code>` elements. */
function renderCodeSpans(text) {
  // `split` alternates between plain text and what was inside backticks.
  return text.split(/`([^`]+)`/).map((part, position) => {
    if (position % 2 === 0) return part;
    const code = document.createElement("code");
    code.textContent = part;
    return code;
  });
}

/** Return a phrase such as "1 lesson" or "1,200 lessons". */
function counted(count, noun) {
  const ending = count === 1 ? "" : "s";
  return `${count.toLocaleString("en")} ${noun}${ending}`;
}

// Keeping the state in the URL

/** Return the URL for the form and the page number, without what is at its default. */
function currentUrl() {
  const parameters = new URLSearchParams();
  for (const [name, value] of new FormData(form)) {
    if (value) parameters.append(name, value);
  }
  if (currentPage > 1) parameters.set("page", currentPage);
  const query = parameters.toString();
  return query ? `${location.pathname}?${query}` : location.pathname;
}

/** Fill the form from the URL, and show the page of results that the URL names. */
function restoreFromUrl() {
  const parameters = new URLSearchParams(location.search);
  for (const name of FORM_FIELDS) {
    const field = form.elements[name];
    field.value = parameters.get(name) ?? "";
    if (field.selectedIndex < 0) field.value = ""; // the URL names an option that is not there
  }
  search();
  showPage(parseInt(parameters.get("page"), 10) || 1);
}

// Answering the visitor

function searchAgain() {
  search();
  showPage(1);
  history.replaceState(null, "", currentUrl());
}

function turnPage(step) {
  showPage(currentPage + step);
  history.pushState(null, "", currentUrl());
  byId("count").focus();
}

function focusFirstResultOnEnter(event) {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  byId("results").querySelector("a")?.focus();
}

function focusSearchBoxOnSlash(event) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === searchBox) return;
  event.preventDefault();
  searchBox.focus();
  searchBox.select();
}

form.addEventListener("input", searchAgain);
form.addEventListener("submit", (event) => event.preventDefault());
searchBox.addEventListener("keydown", focusFirstResultOnEnter);
byId("previous").addEventListener("click", () => turnPage(-1));
byId("next").addEventListener("click", () => turnPage(1));
window.addEventListener("popstate", restoreFromUrl);
window.addEventListener("keydown", focusSearchBoxOnSlash);
restoreFromUrl();
