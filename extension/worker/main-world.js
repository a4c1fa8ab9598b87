// The only functions that run among a page's own scripts. Chrome sends each as source text, so
// it must use nothing from around it, and be an arrow function and not a method.

/** @type {Record<string, (...values: any[]) => unknown>} */
var MAIN_WORLD = {
  /** Calls methods of an element, and says whether it has them. @param {string} selector @param {[string, unknown[]][]} methods */
  callMethods: (selector, methods) => {
    const element = /** @type {any} */ (document.querySelector(selector));
    try {
      for (const [name, values] of methods) element[name](...values);
      return true;
    } catch {
      return false;
    }
  },

  /** The JSON of the value at each property path of `window`, with Vue's refs unwrapped. @param {string[]} paths */
  copyState: (paths) => {
    /** @param {any} value */
    const unwrap = (value) => (value?.__v_isRef === true ? value._value : value);
    /** @param {string} _ @param {unknown} value */
    const plain = (_, value) => (typeof value === "string" ? value.toWellFormed() : unwrap(value));
    return paths.map((path) => {
      try {
        const value = path.split(".").reduce((/** @type {any} */ parent, name) => unwrap(parent?.[name]), window);
        return JSON.stringify(value ?? null, plain);
      } catch {
        return "null";
      }
    });
  },
};
