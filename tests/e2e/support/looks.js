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

/** Those of axe-core's default rules that it rates serious or critical. The others would double the time. */
const SERIOUS_RULES = axe._audit.rules
  .filter(({ enabled, tags }) => enabled && !tags.some((tag) => axe._audit.tagExclude.includes(tag)))
  .filter(({ impact }) => impact !== "minor" && impact !== "moderate")
  .map(({ id }) => id);
const OPTIONS = { resultTypes: ["violations"], preload: false, selectors: false, elementRef: true };

async function faultsBy(rules) {
  const { violations } = await axe.run(document, { ...OPTIONS, runOnly: rules });
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => ({ id, node })));
}

/** The page goes on changing while axe-core reads it, so a fault counts only if it is found again. */
async function lastingFaults(rules) {
  const first = await faultsBy(rules);
  if (first.length === 0) return [];
  await new Promise((resolve) => setTimeout(resolve, 250));
  const again = await faultsBy([...new Set(first.map(({ id }) => id))]);
  return again.filter(({ id, node }) => first.some((it) => it.id === id && it.node.element === node.element));
}

function describe({ id, node }) {
  return `${id}: ${node.html.slice(0, 160)} ${node.failureSummary.replace(/\s+/g, " ").slice(0, 300)}`;
}

async function audit() {
  const found = [];
  // Only contrast depends on the theme.
  for (const [theme, rules] of Object.entries({ light: SERIOUS_RULES, dark: ["color-contrast"] })) {
    setTheme(theme);
    const faults = await lastingFaults(rules);
    found.push(...faults.slice(0, 12).map((fault) => `${theme}: ${describe(fault)}`));
  }
  setTheme("");
  return found;
}

window.looks = { setTheme, audit };
