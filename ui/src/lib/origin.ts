import type { Cluster } from "../ipc";

/** A managed cluster that was found in an account. It is run from here, but Keelyard did not create it. */
export const isAdopted = ({ provider, cloud }: Cluster): boolean =>
  provider !== null && Boolean(cloud?.found);

/** An imported cluster that shows what an account holds of it. */
export const isAttached = ({ provider, cloud }: Cluster): boolean =>
  provider === null && Boolean(cloud?.found);
