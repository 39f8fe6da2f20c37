// A deployment as the other clients would apply it.

import type { models } from "@berth-ml/sdk";
import { yamlOf } from "./manifest";
import { isMapping } from "./path";

export const snippets: Record<string, (d: models.DeploymentInput) => string> = {
  CLI(d) {
    const manifest = yamlOf(d);
    let end = "EOF";
    while (manifest.includes(end)) end += "_";
    return `berth apply -f - <<'${end}'\n${manifest}${end}\n`;
  },

  Python: ({ name, ...rest }) =>
    `import berth\n\nberth.Client().deploy(\n    ${literal(python, name ?? "")},\n` +
    Object.entries(rest)
      .filter(([field]) => ["project", "environment", "labels", "expire_after", "spec", "overrides"].includes(field))
      .map(([field, value]) => `    ${field}=${literal(python, value, python.indent)},\n`)
      .join("") +
    ").wait()\n",

  Terraform: (d) =>
    `resource "berth_deployment" ${hcl.text(d.name?.replaceAll("-", "_") || "app")} ${literal(hcl, d)}\n`,
};

interface Language {
  indent: string;
  text(value: string): string;
  word(value: unknown): string;
  entry(key: string, value: string): string;
}

const python: Language = {
  indent: "    ",
  text: (value) => JSON.stringify(value),
  word: (value) => ({ true: "True", false: "False", null: "None" })[String(value)] ?? String(value),
  entry: (key, value) => `${JSON.stringify(key)}: ${value},`,
};

const hcl: Language = {
  indent: "  ",
  // It lacks two of JSON's escapes, and would evaluate ${...} and %{...}.
  text: (value) =>
    JSON.stringify(value)
      .replace(/\\./g, (escape) => ({ "\\b": "\\u0008", "\\f": "\\u000c" })[escape] ?? escape)
      .replace(/[$%]+\{/g, (start) => (start.length > 2 ? start.replace(/[$%]/g, unicode) : start[0]! + start)),
  word: String,
  entry: (key, value) => `${/^(?!(for|null|true|false)$)[a-z_]\w*$/i.test(key) ? key : hcl.text(key)} = ${value}`,
};

function unicode(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function literal(language: Language, value: unknown, margin = ""): string {
  const inner = margin + language.indent;
  if (typeof value === "string") return language.text(value);
  if (Array.isArray(value)) return `[${value.map((item) => literal(language, item, margin)).join(", ")}]`;
  if (!isMapping(value)) return language.word(value);
  const lines = Object.entries(value).map(
    ([key, item]) => `\n${inner}${language.entry(key, literal(language, item, inner))}`,
  );
  return `{${lines.join("")}${lines.length > 0 ? `\n${margin}` : ""}}`;
}
