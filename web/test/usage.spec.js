import { button, expect, field, link, signIn, test } from "./fixture.js";
import { expectGoodLooks } from "./looks.js";

test("usage is drawn, grouped, filtered and downloaded", async ({ page }) => {
  const select = (name, label) => page.getByRole("combobox", { name, exact: true }).selectOption({ label });
  const [rows, chart] = [page.getByRole("row"), page.getByRole("figure")];
  const totals = page.getByRole("region", { name: "Totals" });
  await signIn(page, "projects/idle");
  await link(page, "Usage").click();
  await expect(page.getByText("No pod that matches")).toBeVisible();

  await select("Range", "Chosen days");
  await page.getByLabel("First day").fill("2025-03-01");
  await page.getByLabel("Last day").fill("2025-04-01");
  await select("Projects", "All that I see");
  await expect(totals).toContainText("$1,085.00 + unknown");
  await expect(page.getByRole("alert")).toContainText("31.00 pod hours have no known price");
  await expect(rows.nth(1)).toHaveText(/demo \/ model-8.*\$248\.00.*496\.00.*1,984\.00.*124\.00/);
  await expect(rows.last()).toHaveText(/model-1\s*unknown/);
  await expect(chart).toContainText("Dollars by day");
  await expect(chart).toContainText("1 more");
  await chart.locator(".recharts-bar-rectangle path").nth(5).hover();
  await expect(chart.locator(".recharts-tooltip-wrapper")).toHaveText(/6 Mar.*model-8\s*\$8\.00/);
  await expectGoodLooks(page, "usage");

  await select("Group by", "Label");
  await field(page, "Label key").fill("version");
  await expect(rows.nth(1)).toHaveText(/^1\.10/);
  await expect(rows).toHaveCount(5);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download CSV").click()]);
  await download.saveAs(`${process.env.RESULTS}/usage.csv`);

  await select("Show", "GPU hours");
  await page.getByLabel("With labels").fill("version=stable");
  await expect(rows).toHaveCount(2);
  await page.reload();
  await expect(chart).toContainText("GPU hours by day");
  await expect(totals).toContainText("$310.00");
  await page.getByLabel("With labels").fill("a in (");
  await expect(page.getByRole("alert")).toContainText("label_selector");
});
