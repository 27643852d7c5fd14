// @ts-check

/**
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(selector) {
  return Array.from(/** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector)));
}

/** @type {HTMLInputElement} */
const search = /** @type {HTMLInputElement} */ (all("#search")[0]);

/** @type {[HTMLElement, string][]} */
const items = all(".item").map((item) => {
  const cells = Array.from((item.querySelector("summary") ?? item).childNodes, (cell) => cell.textContent);
  return [item, cells.join(" ").toLowerCase()];
});

/**
 * Shows the items that have every word of the search, opened if they are few.
 * @returns {void}
 */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const [item, text] of items) item.hidden = !words.every((word) => text.includes(word));
  for (const group of all("section, .group")) group.hidden = !group.querySelector(".item:not([hidden])");
  const shown = all("details:not([hidden])");
  for (const details of shown) details.toggleAttribute("open", words.length > 0 && shown.length <= 12);
  all("#nothing")[0].hidden = all("section:not([hidden])").length > 0;
}

/** @returns {void} */
function switchTheme() {
  const style = document.documentElement.style;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

search.addEventListener("input", filter);
all("#theme")[0].addEventListener("click", switchTheme);
search.value = new URLSearchParams(location.search).get("search") ?? "";
if (search.value) filter();
