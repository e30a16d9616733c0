// Conveniences only: every page works without them.
"use strict";

const root = document.documentElement;
if (localStorage.theme) root.dataset.theme = localStorage.theme;

const hasText = mode => mode.value === "value" || mode.value === "escaped";
const hints = {
  value: "empty",
  nil: "nil",
  unchanged: "Hidden. Type to overwrite it.",
  default: "The program's default",
  escaped: "With escapes such as \\r, \\x00 and \\\\",
};

// A field's mode follows what is typed, and its text is put aside while the mode takes none.
function connect(field) {
  const mode = field.querySelector(".mode"), value = field.querySelector(".value");
  value.addEventListener("input", () => field.classList.add("changed"));
  if (!mode) return;
  let aside = "";
  const hint = () => { value.placeholder = hints[mode.value]; };
  value.addEventListener("input", () => {
    if (!hasText(mode)) mode.value = "value";
    hint();
  });
  mode.addEventListener("change", () => {
    field.classList.add("changed");
    aside = value.value || aside;
    value.value = hasText(mode) ? aside : "";
    hint();
  });
  hint();
}

addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".field").forEach(connect);
  document.querySelector(".wrong .value")?.focus();
  document.getElementById("theme").addEventListener("click", () => {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
  });

  // Opening or closing a panel loads a page, which should not lose the place in the list.
  const rows = document.querySelector(".rows"), address = new URL(location);
  for (const name of ["row", "delete", "done"]) address.searchParams.delete(name);
  address.searchParams.sort();
  const [list, left, top] = JSON.parse(sessionStorage.place ?? "[]");
  if (list === address.href) rows.scrollTo(left, top);
  addEventListener("pagehide", () => { sessionStorage.place = JSON.stringify([address.href, rows.scrollLeft, rows.scrollTop]); });
});

addEventListener("click", event => {
  const link = event.target.closest("a");
  if (link && document.querySelector(".changed") && !confirm("Leave without saving?")) event.preventDefault();
  if (!link && getSelection().isCollapsed) event.target.closest(".opens")?.querySelector(".id").click();
});

addEventListener("keydown", event => {
  const save = document.querySelector(".panel .primary");
  if (event.key === "Escape") {
    document.querySelector(".cancel")?.click();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    save?.click();
  } else if (event.key === "/" && event.target === document.body) {
    event.preventDefault();
    document.querySelector("[name=q]")?.focus();
  }
});
