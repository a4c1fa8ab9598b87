// The relay's copy of this file names its build. An extension built by hand keeps this one.
var BUILD_ID = "hand-built";
