import { invoke } from "@tauri-apps/api/core";
import { beforeEach, expect, test, vi } from "vitest";
import { call, confirmOnce } from "./call";
import { openQuestion } from "./names";

vi.mock("@tauri-apps/api/core");

const args = { id: "1", name: "shop" };
const asked = () => vi.waitUntil(openQuestion);

beforeEach(() => {
  vi.mocked(invoke).mockImplementation(async (_, sent) => {
    if ((sent as { typedNames: string[] }).typedNames.includes("prod")) return "created";
    throw { code: "needs-name", message: "", action: "", field: "prod" };
  });
});

test("each call asks for the name, and declining cancels it", async () => {
  const first = call("namespace_create", args);
  (await asked()).answer("prod");
  expect(await first).toBe("created");

  const second = call("namespace_create", args);
  (await asked()).answer(null);
  await expect(second).rejects.toMatchObject({ code: "cancelled" });
});

test("work of several calls asks once, even for calls at the same time", async () => {
  const send = confirmOnce();
  const both = Promise.all([send("namespace_create", args), send("namespace_create", args)]);
  (await asked()).answer("prod");
  expect(await both).toEqual(["created", "created"]);
  expect(await send("namespace_create", args)).toBe("created");
  expect(openQuestion()).toBeUndefined();
});

test("a name that Rust does not accept is not sent for ever", async () => {
  const refused = call("namespace_create", args);
  (await asked()).answer("test");
  await expect(refused).rejects.toMatchObject({ code: "needs-name" });
});

test("work that was given up asks for no name, and withdraws its question", async () => {
  const early = new AbortController();
  const unasked = confirmOnce({ signal: early.signal })("namespace_create", args);
  early.abort();
  await expect(unasked).rejects.toMatchObject({ code: "cancelled" });

  const late = new AbortController();
  const withdrawn = confirmOnce({ what: "Create shop", signal: late.signal })("namespace_create", args);
  expect((await asked()).what).toBe("Create shop");
  late.abort();
  await expect(withdrawn).rejects.toMatchObject({ code: "cancelled" });
  expect(openQuestion()).toBeUndefined();
});
