import { render } from "@testing-library/react";
import { expect, test } from "vitest";
import { ConsentDetails } from "./Consent";

test("each argument stands alone, and nothing invisible hides in one", () => {
  const exec = {
    command: "sh",
    args: ["-c", "true\nrm x", "", "a\u202Eb"],
    env: [["A", "1"] as [string, string]],
  };
  const { container } = render(<ConsentDetails exec={exec} files={["/etc/token"]} />);
  const words = [...container.querySelectorAll("code")].map((word) => word.textContent);
  expect(words).toEqual(["sh", "-c", "true\\u{a}rm x", '""', "a\\u{202e}b", "A=1", "/etc/token"]);
});
