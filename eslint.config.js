import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["**/vendor", "target", "build"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-shadow": "error" } },
  {
    files: ["crates/*/web/src/*.js"],
    languageOptions: { globals: { ...globals.browser, dagre: "readonly" } },
    rules: {
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "Names must stay text." })),
      ],
    },
  },
  { files: ["crates/*/web/tests/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
