// Runs in the page, for console.rs.
const frame = () => new Promise(requestAnimationFrame);

async function until(isSo) {
  while (!isSo()) await frame();
}

function follow(href) {
  const link = Object.assign(document.createElement("a"), { href });
  document.body.append(link);
  link.click();
  link.remove();
}

const chart = () => document.querySelector("[data-windows]");

window.transferred = () =>
  ["navigation", "resource"]
    .flatMap((type) => performance.getEntriesByType(type))
    .reduce((bytes, request) => bytes + request.transferSize, 0);

// From following a link on another page to the frame after the one that has every window.
window.draw = async (elsewhere, timeline, count) => {
  follow(elsewhere);
  await until(() => !chart());
  await new Promise((resume) => setTimeout(resume, 500));
  const start = performance.now();
  follow(timeline);
  await until(() => Number(chart()?.dataset.windows) >= count);
  await frame();
  return performance.now() - start;
};

// Scrolls sideways by about a screen, and goes on watching while the new windows arrive.
window.longestFrameOfAPan = async () => {
  const before = location.search;
  let [last, longest] = [await frame(), 0];
  for (let step = 0; step < 180; step += 1) {
    const wheel = new WheelEvent("wheel", { deltaX: 10, bubbles: true, cancelable: true });
    if (step < 90) chart().querySelector(".ruler").dispatchEvent(wheel);
    const now = await frame();
    [last, longest] = [now, Math.max(longest, now - last)];
  }
  if (location.search === before) throw new Error("the timeline did not pan");
  return longest;
};
