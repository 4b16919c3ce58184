const { configs } = require("@eslint/js");
const { browser, node } = require("globals");

module.exports = [
  configs.recommended,
  { languageOptions: { sourceType: "script", globals: { ...browser, axe: "readonly" } } },
  { files: ["eslint.config.js"], languageOptions: { globals: node } },
];
