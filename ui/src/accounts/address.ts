function hostOf(address: string): string | null {
  try {
    return new URL(address.includes("://") ? address : `https://${address}`).hostname;
  } catch {
    return null;
  }
}

/** A cloud may give an API address without the scheme or the port that a kubeconfig has. */
export function isSameHost(a: string | null | undefined, b: string | null | undefined): boolean {
  const host = a && hostOf(a);
  return Boolean(host && b && host === hostOf(b));
}
