const filters = document.getElementById("filters");
const rows = [...document.querySelectorAll(".theme details")];

function applyFilters() {
  const outcome = filters.elements.outcome.value;
  const text = filters.elements.text.value.trim().toLowerCase();
  for (const row of rows) {
    row.hidden = Boolean(outcome && row.dataset.outcome !== outcome) || !row.textContent.toLowerCase().includes(text);
  }
  for (const theme of document.querySelectorAll(".theme")) {
    theme.hidden = !theme.querySelector("details:not([hidden])");
  }
  filters.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

function showAll() {
  filters.reset();
  applyFilters();
}

function revealTarget() {
  const row = rows.find((each) => `#${each.id}` === location.hash);
  if (row) {
    if (row.hidden) showAll();
    row.open = true;
    row.scrollIntoView();
    row.querySelector("summary").focus();
  }
}

filters.hidden = false;
filters.addEventListener("input", applyFilters);
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", revealTarget);
// Paper must hold every row and every control, whatever was filtered or folded on the screen.
addEventListener("beforeprint", () => {
  showAll();
  for (const each of document.querySelectorAll(".catalogue, .theme details:not([data-outcome=pass])")) each.open = true;
});
applyFilters();
revealTarget();
