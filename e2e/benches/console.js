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

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
const says = (words) => document.querySelector("main")?.textContent.includes(words);
const button = (words) =>
  [...document.querySelectorAll("button")].find((button) => button.textContent === words);

// Waits until no request has ended for a while, and returns those since the last call.
async function requestsUntilQuiet() {
  const ended = () =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.includes("/v1/") && !name.endsWith("/log/head"));
  for (let count = -1; count !== ended().length; ) {
    count = ended().length;
    await pause(700);
  }
  const requests = ended();
  performance.clearResourceTimings();
  return requests;
}

// The time until the frame that shows the result, and all that is fetched until the page rests.
async function cost(act, isShown) {
  await requestsUntilQuiet();
  const start = performance.now();
  act();
  await until(isShown);
  await frame();
  const milliseconds = performance.now() - start;
  const requests = await requestsUntilQuiet();
  return { milliseconds, bytes: requests.reduce((sum, one) => sum + one.decodedBodySize, 0) };
}

// Takes the STEPS of console.rs in one environment.
window.editAndReview = async (place, draft, round) => {
  const open = (page, isShown) => cost(() => follow(`${place}/${page}`), isShown);
  const nameField = () =>
    [...document.querySelectorAll("label")]
      .find((label) => label.firstElementChild?.textContent === "Name")
      ?.querySelector("input");
  follow(`${place}/people`);
  await until(() => !says("Manifests 41"));
  const costs = [
    await open("overview", () => says("Changing next") && !document.querySelector(".loading")),
    await open("catalogue", () => document.querySelector(".listing tr[data-kind]")),
    await open("edit/offer/offer-0", () => nameField() && !says("Checking…")),
  ];
  nameField().value = `Renamed in round ${round}`;
  nameField().dispatchEvent(new Event("input", { bubbles: true }));
  await until(() => says("Unsaved."));
  // A person takes a moment to reach the button, in which the editor checks what they typed.
  await pause(1000);
  costs.push(
    await cost(() => button("Save").click(), () => says("Everything is saved.")),
    await open(`changes/${draft}`, () => document.querySelector(".change-rows")),
  );
  [...document.querySelectorAll(".change-group > .more")].at(-1).click();
  await until(() => says("Manifests 1 to 40"));
  costs.push(await cost(() => button("Next page").click(), () => says("Manifests 41 to 80")));
  return costs;
};
