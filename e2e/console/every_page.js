// Runs in the page, for every_page.rs. It watches from now on, and `inspect` says what went wrong.
const faults = [];
// Markup in a name would make an `img` that is none of the pages' own.
const STRAY_IMAGE = "img:not(.picture > img, .thumbnail, .story > img)";
let inFlight = 0;

const send = window.fetch;
window.fetch = (...request) => {
  inFlight += 1;
  return send(...request).finally(() => (inFlight -= 1));
};

new PerformanceObserver((requests) => {
  for (const { name } of requests.getEntries()) {
    if (new URL(name).origin !== location.origin) faults.push(`a request left for ${name}`);
  }
}).observe({ type: "resource", buffered: true });

new MutationObserver(() => {
  if (document.querySelector(STRAY_IMAGE)) faults.push("an img element was made");
}).observe(document, { childList: true, subtree: true });

async function settled() {
  for (let quiet = 0; quiet < 3; ) {
    await new Promise((resume) => setTimeout(resume, 20));
    quiet = inFlight === 0 && !document.querySelector(".loading") ? quiet + 1 : 0;
  }
}

// Follows a link within the console, so that nothing is loaded again.
window.visit = async (href) => {
  const link = Object.assign(document.createElement("a"), { href });
  document.body.append(link);
  link.click();
  link.remove();
  await settled();
  if (location.pathname !== new URL(link.href).pathname) faults.push(`it led to ${location}`);
};

window.inspect = async () => {
  await settled();
  if (!document.querySelector("h1")) faults.push("there is no such page");
  if (document.querySelector(STRAY_IMAGE)) faults.push("it has an img element");
  // The themes differ only in their colours.
  for (const [theme, rules] of [["light", {}], ["dark", { runOnly: ["color-contrast"] }]]) {
    document.documentElement.style.colorScheme = theme;
    const { violations } = await axe.run({ ...rules, resultTypes: ["violations"] });
    for (const { id, impact, nodes } of violations) {
      if (impact !== "serious" && impact !== "critical") continue;
      const [{ html, failureSummary }] = nodes;
      faults.push(`${theme}: ${id} × ${nodes.length}: ${html.slice(0, 200)} ${failureSummary}`);
    }
  }
  return [...new Set(faults.splice(0))];
};
