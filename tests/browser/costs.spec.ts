// Where the memory, the FLOPs, the traffic and the time go.

import { type App, expect, program, test } from "./support";

const pane = (app: App) => app.page.getByRole("region", { name: "Cost table" });
const inPane = (app: App, name: string | RegExp) => pane(app).getByRole("button", { name, exact: true });
const firstRow = (app: App) => pane(app).locator("tbody tr").first();
const file = (name: string, buffer = program(name)) => ({ name: `${name}.gz`, mimeType: "", buffer });

async function add(app: App, ...files: ReturnType<typeof file>[]) {
  await app.page.setInputFiles("input[type=file]", files);
}

async function openProfiled(app: App) {
  await add(app, file("step.hlo"), file("perfetto_trace.json"));
  await expect(inPane(app, /^Time/)).toContainText("measured");
  await app.reaches("ready");
}

test("finds the Python line that holds most of the peak, and its largest tensor", async ({ app }) => {
  await app.open("step.hlo.gz", program("step.hlo"));
  await app.button("Where it goes").click();
  await inPane(app, /^Peak memory/).click();
  await inPane(app, "Python line").click();
  await expect(firstRow(app)).toContainText("training_step.py:27");
  await firstRow(app).getByRole("button").click();
  await expect(inPane(app, "Only training_step.py:27")).toBeVisible();
  await expect(app.section("Python")).toContainText("training_step.py:27");
  await expect(app.section("Costs")).toContainText("At peak");
});

test("finds the slowest fusion and its line, and colours the drawing by time", async ({ app }) => {
  await openProfiled(app);
  await inPane(app, "Node").click();
  await app.search("op:fusion", "97 found");
  await expect(pane(app)).toContainText("Only what the search finds.");
  await expect(firstRow(app)).toContainText("ynn_fusion.4");
  await expect(firstRow(app)).toContainText("training_step.py:26");
  await firstRow(app).getByRole("button").click();
  await expect(app.heading()).toHaveText("ynn_fusion.4");
  await inPane(app, "Colour").click();
  await expect(app.page.getByLabel("Colour by")).toHaveValue("Share of time");
  expect((await app.labels()).some((label) => /^\d+%$/.test(label))).toBe(true);
  const { name, content } = await app.download("CSV");
  expect([name, content.toString().split("\r\n")[1].split(",")[0]]).toEqual(["step.costs.csv", '"ynn_fusion.4"']);
});

test("finds what the wrong sharding costs, and the collective behind it", async ({ app }) => {
  await app.open("well.hlo.gz", program("sharded_well.hlo"));
  const chooser = app.page.waitForEvent("filechooser");
  await app.button("Compare").click();
  await (await chooser).setFiles(file("sharded_badly.hlo"));
  await expect(app.page.getByRole("region", { name: "Verdict" })).toContainText("259.3 kB → 2.6 MB");
  await app.section("Collectives").getByRole("button", { name: "all-gather" }).first().click();
  await expect(app.section("Costs")).toContainText("Traffic");
});

test("a profile outlives an edit and a reload, and travels in a link", async ({ app, page, newProfile }) => {
  await openProfiled(app);
  const time = await app.section("One run").getByRole("listitem").last().textContent();
  await app.clickInSource("ENTRY %");
  await page.keyboard.press("Home");
  await page.keyboard.type("/* mine */ ");
  await app.reaches("ready");
  const visitor = await newProfile(await app.copyLink());
  await expect(visitor.section("One run")).toContainText(time);
  await app.reloadOnceStored();
  await expect(app.section("One run")).toContainText(time);
  expect(await app.text()).toContain("/* mine */");
});

test("a side file is known by its content, and a wrong one changes nothing", async ({ app, page }) => {
  await app.open("step.hlo.gz", program("step.hlo"));
  await add(app, file("renamed", program("step-buffer-assignment.txt")));
  await expect(app.section("One run")).toContainText("XLA's own");
  await add(app, file("host.xplane.pb", program("host.xplane.pb").subarray(0, 5000)));
  await expect(page.getByRole("alert")).toContainText("cut off");
  await expect(app.section("One run")).toContainText("XLA's own");

  await app.open("well.hlo.gz", program("sharded_well.hlo"));
  await add(app, file("perfetto_trace.json"));
  await expect(page.getByRole("alert")).toContainText("of another module");
  await expect(app.section("One run")).not.toContainText("Time");
});

test("a profile opens alone, and a dump brings its buffer assignment", async ({ app }) => {
  await app.open("host.xplane.pb.gz", program("host.xplane.pb"));
  await expect(app.section("Slowest")).toContainText("ms");
  const dumped = "module_0001.jit_step.cpu_after_optimizations";
  await add(
    app,
    file(`${dumped}.txt`, program("step.hlo")),
    file(`${dumped}-buffer-assignment.txt`, program("step-buffer-assignment.txt")),
  );
  await expect(app.section("One run")).not.toContainText("Time");
  await expect(app.section("One run")).toContainText("XLA's own");
});
