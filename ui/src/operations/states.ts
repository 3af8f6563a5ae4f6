import {
  Ban,
  Circle,
  CircleCheck,
  CirclePause,
  CircleQuestionMark,
  CircleX,
  LoaderCircle,
  Redo2,
  Undo2,
} from "lucide-react";
import type { Look } from "../components/Badges";
import {
  type ClusterId,
  type Operation,
  type OperationState,
  type StepReport,
  type StepState,
  useReply,
} from "../ipc";

const OPERATION_LOOKS: Record<OperationState, Look> = {
  running: { word: "Running", icon: LoaderCircle, tone: "busy" },
  "rolling-back": { word: "Rolling back", icon: LoaderCircle, tone: "busy" },
  interrupted: { word: "Interrupted", icon: CirclePause, tone: "warn" },
  failed: { word: "Failed", icon: CircleX, tone: "bad" },
  cancelled: { word: "Cancelled", icon: Ban, tone: "warn" },
  succeeded: { word: "Succeeded", icon: CircleCheck, tone: "good" },
  "rolled-back": { word: "Rolled back", icon: Undo2, tone: "idle" },
  superseded: { word: "Superseded", icon: Redo2, tone: "idle" },
};

const STEP_LOOKS: Record<StepState, Look> = {
  pending: { word: "Not started", icon: Circle, tone: "idle" },
  running: { word: "Running", icon: LoaderCircle, tone: "busy" },
  waiting: { word: "Waiting for you", icon: CircleQuestionMark, tone: "warn" },
  done: { word: "Done", icon: CircleCheck, tone: "good" },
  failed: { word: "Failed", icon: CircleX, tone: "bad" },
  undoing: { word: "Undoing", icon: LoaderCircle, tone: "busy" },
  undone: { word: "Undone", icon: Undo2, tone: "idle" },
  "undo-failed": { word: "Could not be undone", icon: CircleX, tone: "bad" },
};

export const isActive = ({ state }: Operation): boolean => state === "running" || state === "rolling-back";

const isAsking = (operation: Operation) =>
  isActive(operation) && operation.steps.some(({ state }) => state === "waiting");

/** It has a question, or has stopped short and offers a way on. */
export const needsUser = (operation: Operation): boolean =>
  isAsking(operation) || operation.canRetry || operation.canRollBack;

export const isOpen = (operation: Operation): boolean => isActive(operation) || needsUser(operation);

export const operationLook = (operation: Operation): Look =>
  isAsking(operation) ? STEP_LOOKS.waiting : OPERATION_LOOKS[operation.state];

/** A step that was under way when its operation was stopped is neither running nor at fault. */
export function stepLook(operation: Operation, { state, error }: StepReport): Look {
  const underWay = state === "running" || state === "waiting" || state === "undoing";
  const cutOff = underWay
    ? !isActive(operation)
    : state === "failed" && (error?.code ?? "cancelled") === "cancelled";
  return cutOff ? { word: "Stopped midway", icon: CirclePause, tone: "warn" } : STEP_LOOKS[state];
}

/** The operation on this cluster that is running or waits for a decision. */
export function useOpenOperation(id: ClusterId): Operation | undefined {
  return useReply("operation_list", {}).data?.find((each) => each.clusterId === id && isOpen(each));
}
