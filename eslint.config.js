import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "dist/", "extension/pkg/"] },
  js.configs.recommended,
  {
    // Tests hand functions to pages and to the worker as source.
    files: ["**/*.js"],
    ignores: ["extension/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser, chrome: "readonly" } },
  },
  {
    // These scripts share their top-level names, so tsc, which sees them all, checks for undefined ones.
    files: ["extension/**/*.js"],
    languageOptions: { sourceType: "script" },
    rules: {
      "no-undef": "off",
      "no-unused-vars": ["error", { vars: "local" }],
      "no-useless-assignment": "off",
      eqeqeq: "error",
    },
  },
];
