// Runs before the first paint, so that a chosen theme never flashes the other one.
try {
  document.documentElement.dataset.theme = localStorage.getItem("almanac.theme") ?? "system";
} catch {
  // Where storage is forbidden, the system's theme applies.
}
