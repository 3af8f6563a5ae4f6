import { type AppError, asAppError, type ClusterSpec, call, type Review } from "../ipc";

export type Copy = { spec: ClusterSpec } & ({ review: Review } | { fault: AppError });

/** The spec under each name, checked and planned. A fault of one does not hide the others. */
export function reviewCopies(original: ClusterSpec, names: string[]): Promise<Copy[]> {
  return Promise.all(
    [...new Set([original.name, ...names])].map(async (name) => {
      const spec = { ...original, name };
      try {
        await refuseFaults(spec);
        return { spec, review: await call("spec_review", { spec }) };
      } catch (cause) {
        return { spec, fault: asAppError(cause) };
      }
    }),
  );
}

/** Starts each as an operation of its own, and gives those that were refused. */
export async function startCopies(specs: ClusterSpec[]): Promise<Copy[]> {
  const outcomes = await Promise.all(
    specs.map(async (spec): Promise<Copy[]> => {
      try {
        // A cluster of this name, made meanwhile, would be changed.
        await refuseFaults(spec);
        await call("spec_apply", { spec, removes: [] });
        return [];
      } catch (cause) {
        return [{ spec, fault: asAppError(cause) }];
      }
    }),
  );
  return outcomes.flat();
}

async function refuseFaults(spec: ClusterSpec): Promise<void> {
  const [fault] = await call("spec_faults", { spec, is_new: true });
  if (fault) throw fault;
}
