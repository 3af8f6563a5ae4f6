// Runs in the app's page, after axe-core.

const darkRules = [...document.styleSheets]
  .flatMap((sheet) => [...sheet.cssRules])
  .filter((rule) => rule.media?.mediaText.includes("prefers-color-scheme"));

/** GTK reads its theme only as it starts, so this switches the style sheets' own dark rules on or off. */
function setTheme(theme) {
  const media = { light: "not all", dark: "all" }[theme] ?? "(prefers-color-scheme: dark)";
  for (const rule of darkRules) rule.media.mediaText = media;
  document.documentElement.style.colorScheme = theme;
}

async function seriousFaults(rules) {
  const only = rules && { runOnly: rules };
  const { violations } = await axe.run(document, { resultTypes: ["violations"], preload: false, ...only });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((node) => ({ id, place: `${id} ${node.target}`, node })));
}

/** The page goes on changing while axe-core reads it, so a fault counts only if it is found again. */
async function lastingFaults(rules) {
  const first = await seriousFaults(rules);
  if (first.length === 0) return [];
  await new Promise((resolve) => setTimeout(resolve, 250));
  const again = await seriousFaults([...new Set(first.map(({ id }) => id))]);
  return again.filter(({ place }) => first.some((fault) => fault.place === place));
}

function describe({ id, node }) {
  return `${id}: ${node.html.slice(0, 160)} ${node.failureSummary.replace(/\s+/g, " ").slice(0, 300)}`;
}

async function audit() {
  const found = [];
  // Only contrast depends on the theme.
  for (const [theme, rules] of [["light"], ["dark", ["color-contrast"]]]) {
    setTheme(theme);
    const faults = await lastingFaults(rules);
    found.push(...faults.slice(0, 12).map((fault) => `${theme}: ${describe(fault)}`));
  }
  setTheme("");
  return found;
}

window.looks = { setTheme, audit };
