import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/"] },
  js.configs.recommended,
  {
    files: ["theme/script/*.js"],
    languageOptions: {
      globals: { ...globals.browser, path_to_root: "readonly" },
    },
  },
  {
    // Tests run in Node, and send functions to run in the page.
    files: ["tests/browser/*.js", "benches/*.js"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
