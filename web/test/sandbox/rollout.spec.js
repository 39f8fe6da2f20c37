import { button, confirm, expect, expectPhase, hello, signIn, test } from "../fixture.js";
import { expectGoodLooks } from "../looks.js";

test("a guarded rollout is aborted, retried and approved", async ({ page, project }) => {
  const guard = { step_duration: "1s", period: "1s", approval: "first_step" };
  guard.gates = [{ name: "sum", query: "1 + 1", max: 3 }];
  const put = (GREETING) =>
    project.put("store", { spec: { image: hello, env: { GREETING }, stateful: {}, rollout: { guard } } });
  await put("old");
  await signIn(page, project.page("store"));
  await expectPhase(page, "ready", 1);

  await put("new");
  const steer = async (verb) => {
    await button(page, verb).click();
    await confirm(page, verb);
  };
  await expect(button(page, "Approve")).toBeVisible();
  await expect(page.getByText("sum: passed, 2 is within the max of 3", { exact: true })).toBeVisible();
  await expectGoodLooks(page, "rollout");
  await steer("Abort");
  await expectPhase(page, "failed", 2);
  await steer("Retry");
  await steer("Approve");
  await expectPhase(page, "ready", 3);
});
