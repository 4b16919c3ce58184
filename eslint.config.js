const { configs } = require("@eslint/js");
const { browser, node } = require("globals");

module.exports = [
  configs.recommended,
  { languageOptions: { sourceType: "script", globals: { ...browser, axe: "readonly" } } },
  { files: ["web/start.js", "**/*.mjs"], languageOptions: { sourceType: "module" } },
  { files: ["eslint.config.js", "**/*.mjs"], languageOptions: { globals: node } },
];
