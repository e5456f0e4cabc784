// The button that switches between light and dark. The choice is remembered where the browser allows.

/** Call `use` with the browser's storage. Returns null if that is refused, as it may be for a local file. */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function startTheme() {
  const { dataset } = document.documentElement;
  const chosen = withStorage((storage) => storage.getItem("arena-theme"));
  if (chosen) dataset.theme = chosen;
  byId("theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    withStorage((storage) => storage.setItem("arena-theme", dataset.theme));
  });
}
