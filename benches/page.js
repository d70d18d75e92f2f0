// Prints how long each step of each figure in the book takes, from a press of Step until the
// browser has drawn the next frame.
import { PHONE, PROJECTOR, close, faultsIn, withPage } from "../tests/browser/harness.js";
import { chapters } from "../tests/browser/site.js";

/** Runs in the page. A timer set from a frame's callback fires once that frame is drawn. */
async function timeSteps(run) {
  const button = run.querySelector("[name=step]");
  if (!button) return [];
  const drawn = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const times = [];
  button.scrollIntoView({ block: "nearest" });
  await drawn();
  for (let step = 0; step <= run.querySelector("[type=range]").max; step++) {
    const start = performance.now();
    button.click();
    await drawn();
    times.push(performance.now() - start);
  }
  return times;
}

console.log(
  "| Screen | Steps | Median | 99th percentile | Slowest |\n| --- | --- | --- | --- | --- |",
);
for (const [name, screen] of Object.entries({ Projector: PROJECTOR, Phone: PHONE })) {
  await withPage({ ...screen, reducedMotion: "no-preference" }, async (page) => {
    const steps = await faultsIn(page, chapters("book"), timeSteps);
    const times = steps.map((step) => Number(step.split(" ").at(-1))).sort((a, b) => a - b);
    const at = (share) => `${times[Math.floor(share * (times.length - 1))].toFixed(0)} ms`;
    console.log(
      `| ${name} | ${times.length.toLocaleString("en")} | ${[0.5, 0.99, 1].map(at).join(" | ")} |`,
    );
  });
}
await close();
