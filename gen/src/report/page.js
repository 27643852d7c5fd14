// @ts-check
// The address says all that is shown: `#ID` is an entry within its section, and `#search=WORDS` is a search of all
// sections. So links, reloads and the back button need nothing else.
"use strict";

const SEARCH = "search=";
const THEME_KEY = "tablesmith-theme";
/** A search opens its entries if it finds no more than this. */
const FEW = 3;
/** It shows no more of a section than this, which keeps typing quick. */
const MANY = 200;
/** An entry that comes into view has its true height within so many frames. */
const SETTLING_FRAMES = 4;

/** The request for the next of those frames. */
let settling = 0;

/**
 * Where the reader was at each address that a link has led away from.
 * @type {Map<string, {top: number, link: HTMLElement}>}
 */
const departures = new Map();

/**
 * The items of each section with their words in small letters, from the first search on.
 * @type {Map<HTMLElement, {item: HTMLElement, words: string}[]>}
 */
const index = new Map();

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return Array.from(/** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector)));
}

/** @returns {HTMLInputElement} */
function searchField() {
  return /** @type {HTMLInputElement} */ (document.getElementById("search"));
}

/**
 * Turns the body of a section or an entry, which has been plain text so far, into markup. The bodies of a section's
 * entries stay plain text.
 * @param {Element} holder
 * @returns {void}
 */
function unfold(holder) {
  const folded = holder.querySelector(":scope > noscript");
  if (!folded) return;
  const markup = folded.textContent ?? "";
  folded.outerHTML = markup.replaceAll("<!--[-->", "<noscript>").replaceAll("<!--]-->", "</noscript>");
}

/**
 * The element with an id. Its section is unfolded for that.
 * @param {string} id
 * @returns {HTMLElement | null}
 */
function find(id) {
  const hasId = (/** @type {HTMLElement} */ folded) => folded.textContent?.includes(` id="${id}"`);
  const section = document.getElementById(id) ? null : all("section > noscript").find(hasId)?.parentElement;
  if (section) unfold(section);
  return document.getElementById(id);
}

/**
 * Scrolls now, and again while the entries that have come into view take their true heights.
 * @param {() => void} scroll
 * @returns {void}
 */
function settle(scroll) {
  let frames = SETTLING_FRAMES;
  const again = () => {
    scroll();
    if (frames-- > 0) settling = requestAnimationFrame(again);
  };
  cancelAnimationFrame(settling);
  again();
}

/**
 * @param {HTMLDetailsElement} entry
 * @returns {void}
 */
function openEntry(entry) {
  unfold(entry);
  entry.open = true;
}

/**
 * @param {HTMLElement} item
 * @returns {{item: HTMLElement, words: string}}
 */
function indexed(item) {
  const cells = Array.from((item.querySelector("summary") ?? item).children, (cell) => cell.textContent);
  return { item, words: [...cells, item.dataset.words ?? ""].join(" ").toLowerCase() };
}

/**
 * Hides the items of a section that lack some word of a search, and those past the first so many.
 * @param {HTMLElement} section
 * @param {string[]} wanted Without any, all is shown.
 * @returns {HTMLElement[]} Those that have all the words.
 */
function filter(section, wanted) {
  if (wanted.length > 0 && !index.has(section)) {
    unfold(section);
    index.set(section, all(".item", section).map(indexed));
  }
  const found = [];
  for (const { item, words } of index.get(section) ?? []) {
    const isFound = wanted.every((word) => words.includes(word));
    if (isFound) found.push(item);
    const isShown = isFound && (wanted.length === 0 || found.length <= MANY);
    if (item.hidden === isShown) item.hidden = !isShown;
  }
  for (const group of all(".group", section)) {
    group.hidden = wanted.length > 0 && !group.querySelector(".item:not([hidden])");
  }
  for (const entry of all("details.found", section)) {
    entry.classList.remove("found");
    entry.removeAttribute("open");
  }
  return found;
}

/**
 * Shows or hides a section, and says so in the contents.
 * @param {HTMLElement} section
 * @param {boolean} isCurrent It is the only one that is shown.
 * @param {number} found How many of its items a search has found.
 * @returns {void}
 */
function showSection(section, isCurrent, found) {
  const link = all(`nav a[href="#${section.id}"]`)[0];
  section.classList.toggle("shown", isCurrent || found > 0);
  link.setAttribute("aria-current", String(isCurrent));
  link.dataset.found = found > 0 ? String(found) : "";
  if (isCurrent) link.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/**
 * @param {string} query It has a word.
 * @returns {void}
 */
function showSearch(query) {
  if (searchField().value !== query) searchField().value = query;
  const wanted = query.toLowerCase().split(/\s+/).filter(Boolean);
  const bySection = all("section").map((section) => {
    const own = filter(section, wanted);
    showSection(section, false, own.length);
    return own;
  });
  const found = bySection.flat();
  const limit = bySection.some((own) => own.length > MANY) ? ` Each section shows its first ${MANY}.` : "";
  all("#found")[0].textContent = found.length === 0 ? "Nothing matches." : `${found.length} found.${limit}`;
  document.body.classList.add("searching");
  for (const item of found.length <= FEW ? found : []) {
    if (item instanceof HTMLDetailsElement && !item.open) {
      item.classList.add("found");
      openEntry(item);
    }
  }
  settle(() => scrollTo(0, 0));
}

/**
 * Shows the section of an id, at its element.
 * @param {string} id
 * @returns {void}
 */
function showPlace(id) {
  const target = id ? find(id) : null;
  const section = target?.closest("section") ?? all("section")[0];
  unfold(section);
  const isTyping = document.activeElement === searchField() && id === "";
  if (!isTyping) searchField().value = "";
  document.body.classList.remove("searching");
  for (const each of all("section")) {
    filter(each, []);
    showSection(each, each === section, 0);
  }
  all("#found")[0].textContent = id && !target ? "This page has nothing by the name in that link." : "";
  if (target instanceof HTMLDetailsElement) openEntry(target);
  settle(() => (target && target !== section ? target.scrollIntoView() : scrollTo(0, 0)));
  if (!target) return;
  target.classList.add("current");
  const focused = target instanceof HTMLDetailsElement ? all("summary", target)[0] : target;
  if (focused === target) target.tabIndex = -1;
  focused.focus({ preventScroll: true });
}

/** @returns {string} What the address has after its `#`. */
function fragment() {
  try {
    return decodeURIComponent(location.hash.slice(1));
  } catch {
    return location.hash.slice(1);
  }
}

/**
 * Shows what the address says.
 * @returns {void}
 */
function show() {
  const wanted = fragment();
  const query = wanted.startsWith(SEARCH) ? wanted.slice(SEARCH.length) : undefined;
  for (const marked of all(".current")) marked.classList.remove("current");
  if (query?.trim()) showSearch(query);
  else showPlace(query === undefined ? wanted : "");
  const departure = departures.get(location.hash);
  if (!departure) return;
  // A search has closed the entries that it opened, and the link may be in one.
  const entry = departure.link.closest("details");
  if (entry && !departure.link.closest("summary")) openEntry(entry);
  departure.link.focus({ preventScroll: true });
  settle(() => scrollBy(0, departure.link.getBoundingClientRect().top - departure.top));
}

/**
 * One search is one step of the history, however many keys it took.
 * @returns {void}
 */
function onInput() {
  const address = `#${SEARCH}${encodeURIComponent(searchField().value)}`;
  if (fragment().startsWith(SEARCH)) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
  departures.delete(location.hash);
  show();
}

/**
 * @param {MouseEvent} event
 * @returns {void}
 */
function onClick(event) {
  const clicked = event.target instanceof Element ? event.target : null;
  const entry = clicked?.closest("summary")?.parentElement;
  if (entry) unfold(entry);
  const link = clicked?.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  if (link.closest("main")) departures.set(location.hash, { top: link.getBoundingClientRect().top, link });
  else departures.delete(location.hash);
  departures.delete(link.hash);
  if (link.hash !== location.hash) history.pushState(null, "", link.hash);
  show();
}

/**
 * `/` goes to the search, where Enter goes on to what it has found and Escape ends it.
 * @param {KeyboardEvent} event
 * @returns {void}
 */
function onKey(event) {
  const field = searchField();
  if (event.target !== field) {
    if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
    field.focus();
    field.select();
  } else if (event.key === "Enter") {
    all(".shown .item:not([hidden]) :is(summary, a)")[0]?.focus();
  } else if (event.key === "Escape" && field.value) {
    field.value = "";
    onInput();
  } else {
    return;
  }
  event.preventDefault();
}

/** @returns {boolean} */
function isDark() {
  const theme = document.documentElement.dataset.theme;
  return theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

/** @returns {void} */
function showTheme() {
  all("#theme")[0].setAttribute("aria-pressed", String(isDark()));
}

/** @returns {void} */
function switchTheme() {
  const theme = isDark() ? "light" : "dark";
  document.documentElement.dataset.theme = theme;
  showTheme();
  try {
    localStorage.setItem(THEME_KEY, theme);
  } catch {
    // A browser that keeps nothing for this page has the theme until it is closed.
  }
}

/** @returns {void} */
function start() {
  const query = new URLSearchParams(location.search).get("search");
  if (query !== null) {
    history.replaceState(null, "", location.pathname + (location.hash || `#${SEARCH}${encodeURIComponent(query)}`));
  }
  searchField().addEventListener("input", onInput);
  all("#theme")[0].addEventListener("click", switchTheme);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", showTheme);
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  // The browser opens an entry by itself where its own search finds text there.
  document.addEventListener("toggle", (event) => unfold(/** @type {Element} */ (event.target)), true);
  addEventListener("popstate", show);
  showTheme();
  show();
}

// These come before the first paint, so that neither the other theme nor all the sections flash by.
document.documentElement.classList.add("scripted");
history.scrollRestoration = "manual";
try {
  document.documentElement.dataset.theme = localStorage.getItem(THEME_KEY) ?? "";
} catch {
  // The system's theme holds.
}
document.addEventListener("DOMContentLoaded", start);
