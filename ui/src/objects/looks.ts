import { CircleCheck, CircleDashed, CircleDot, CircleHelp, CircleX, TriangleAlert } from "lucide-react";
import type { Look } from "../components/Badges";
import type { Condition, Container } from "../ipc";

const BAD_WHEN_TRUE = /Pressure$|Unavailable$|Fail|Error|Degraded|Stalled|NotReady$|^DisruptionTarget$/;
const GOOD_WHEN_TRUE =
  /Ready|Available$|Healthy$|Scheduled$|Initialized$|Established$|Accepted$|Synced$|^Complete$/;

/** Whether "True" is good depends on the condition. One that is not known is given no colour. */
export function conditionLook({ kind, status, reason }: Condition): Look {
  if (status !== "True" && status !== "False") return { word: status, icon: CircleHelp, tone: "warn" };
  const neutral: Look = { word: status, icon: CircleDot, tone: "idle" };
  const isBad = BAD_WHEN_TRUE.test(kind);
  if (reason === "PodCompleted" && status === "False") return neutral;
  if (reason === "ProgressDeadlineExceeded") return { word: status, icon: TriangleAlert, tone: "warn" };
  if (!isBad && !GOOD_WHEN_TRUE.test(kind)) return neutral;
  return (status === "True") === isBad
    ? { word: status, icon: TriangleAlert, tone: "warn" }
    : { word: status, icon: CircleCheck, tone: "good" };
}

export function containerLook({ state, ready, init }: Container): Look {
  if (state === "Completed") return { word: state, icon: CircleCheck, tone: "idle" };
  if (state === "Running") {
    if (ready || init) return { word: state, icon: CircleCheck, tone: "good" };
    return { word: "Running, not ready", icon: TriangleAlert, tone: "warn" };
  }
  if (/BackOff|Err|OOM|Invalid|Cannot|ExitCode|Signal/.test(state)) {
    return { word: state, icon: CircleX, tone: "bad" };
  }
  return { word: state, icon: CircleDashed, tone: "idle" };
}
