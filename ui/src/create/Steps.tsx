import { Stepper } from "../components/Page";
import type { FormPage } from "../ipc";

type Props = { pages?: FormPage[]; at: "provider" | number | "review" | "progress" };

/** The provider's first page shares a step with the name, so that step has the same title for all. */
export function Steps({ pages = [], at }: Props) {
  const steps = ["Provider", "Details", ...pages.slice(1).map(({ title }) => title), "Review", "Progress"];
  const fixed = { provider: 0, review: steps.length - 2, progress: steps.length - 1 };
  return <Stepper steps={steps} current={typeof at === "number" ? at + 1 : fixed[at]} />;
}
