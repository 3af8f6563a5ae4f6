import { Stepper } from "../components/Page";

type Props = {
  pages?: { title: string }[];
  isEdit?: boolean;
  at: "provider" | number | "review" | "progress";
};

/** The provider's first page shares a step with the name, so that step has the same title for all. */
export function Steps({ pages = [], isEdit = false, at }: Props) {
  const steps = ["Provider", "Details", ...pages.slice(1).map(({ title }) => title), "Review", "Progress"];
  const fixed = { provider: 0, review: steps.length - 2, progress: steps.length - 1 };
  const current = typeof at === "number" ? at + 1 : fixed[at];
  // A cluster that exists has its provider.
  const skipped = isEdit ? 1 : 0;
  return <Stepper steps={steps.slice(skipped)} current={current - skipped} />;
}
