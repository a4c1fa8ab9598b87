// The only functions that run among a page's own scripts. Chrome sends each as source text, so
// it must use nothing from around it.

/** @type {Record<string, (...values: any[]) => unknown>} */
var MAIN_WORLD = {};
